//! Grants: what a person has allowed an OAuth client to do.

use super::CredentialId;
use super::credential::{self, Credential, JSON, TABLES};
use super::limits::{Limit, Limits};
use crate::catalog::prelude::*;

const VISIBLE: &str =
    formatcp!("SELECT {JSON} FROM {TABLES} WHERE t.kind = 'grant' AND (:admin OR :actor IN (a.id, a.owner))");

/// List the apps that you have connected by OAuth. Admins see everybody's.
#[derive(Deserialize, JsonSchema)]
pub struct ListGrants {
    #[serde(flatten)]
    page: Page,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct GrantList {
    pub grants: Vec<Credential>,
    pub next_cursor: Option<String>,
}

impl Operation for ListGrants {
    const SPEC: Spec =
        Spec::new("list_grants", Effect::Read, Role::ReadOnly, (Method::GET, "/grants")).server_wide();
    type Output = GrantList;

    async fn run(&self, call: &Call) -> Result<GrantList> {
        let list = call.sql(formatcp!(
            "{VISIBLE} AND t.id > coalesce(:after, 0)
               AND EXISTS (SELECT 1 FROM secrets s WHERE s.credential = t.id AND s.expires_at > :now)
             ORDER BY t.id LIMIT :limit OFFSET :offset"
        ));
        let [found] =
            call.read([self.page.bind(list.bind(":admin", call.caller.runs_the_server()))?]).await?;
        let mut grants = found.column::<Credential>()?;
        let next_cursor = self.page.cut(&mut grants, |grant| grant.id);
        Ok(GrantList { grants, next_cursor })
    }
}

#[derive(Serialize, JsonSchema)]
pub struct GrantReply {
    grant: Credential,
}

/// Change a connected app's role, projects or expiry.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct UpdateGrant {
    grant_id: CredentialId,
    #[serde(flatten)]
    limits: Limits,
    /// The limits to lift
    #[serde(default)]
    clear: Vec<Limit>,
}

impl Operation for UpdateGrant {
    const SPEC: Spec =
        Spec::new("update_grant", Effect::Destroy, Role::Admin, (Method::PATCH, "/grants/{grantId}"))
            .server_wide();
    type Output = GrantReply;

    async fn run(&self, call: &Call) -> Result<GrantReply> {
        let grant = visible(call, self.grant_id).await?;
        Ok(GrantReply {
            grant: grant.update(call, &self.limits, &self.clear, EventKind::GrantUpdated).await?,
        })
    }
}

/// Disconnect an app of yours, ending all its tokens. Admins may disconnect anybody's.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RevokeGrant {
    grant_id: CredentialId,
}

impl Operation for RevokeGrant {
    const SPEC: Spec =
        Spec::new("revoke_grant", Effect::Destroy, Role::Worker, (Method::DELETE, "/grants/{grantId}"))
            .server_wide();
    type Output = GrantReply;

    async fn run(&self, call: &Call) -> Result<GrantReply> {
        let grant = visible(call, self.grant_id).await?;
        let event = NewEvent::new(EventKind::GrantRevoked);
        credential::revoke(&call.app, grant.id, Some(call.caller.actor), event).await?;
        Ok(GrantReply { grant })
    }
}

async fn visible(call: &Call, id: CredentialId) -> Result<Credential> {
    let find = call.sql(formatcp!("{VISIBLE} AND t.id = :id")).bind(":id", id);
    let [found] = call.read([find.bind(":admin", call.caller.runs_the_server())]).await?;
    (found.scalar::<Option<_>>()?)
        .ok_or_else(|| Code::NotFound.because(format!("There is no grant {id}. list_grants shows yours.")))
}
