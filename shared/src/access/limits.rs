//! The limits that a key or a grant can be given.

use crate::catalog::prelude::*;
use crate::macros::word_enum;
use crate::projects::ProjectId;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Limits {
    /// The highest role it acts with; never above its actor's
    pub role: Option<Role>,
    /// The only projects it reaches, by name or id
    #[schemars(length(max = 100))]
    pub projects: Option<Vec<String>>,
    pub expires_at: Option<Timestamp>,
}

word_enum! {
    pub enum Limit { Role = "role", Projects = "projects", ExpiresAt = "expiresAt" }
}

impl Limits {
    /// Checks the limits, and returns the ids of their projects.
    pub async fn resolve(&self, call: &Call) -> Result<Option<Vec<ProjectId>>> {
        if let Some(expiry) = self.expires_at.filter(|expiry| *expiry <= call.now()) {
            return Err(Error::invalid(format!("expiresAt: {expiry} has already passed.")));
        }
        project_ids(call, self.projects.as_deref()).await
    }

    /// The statement that sets the given limits on the credential `:id`, and lifts those in `clear`.
    pub async fn update(&self, call: &Call, clear: &[Limit]) -> Result<Statement> {
        let update = call.sql(
            "UPDATE credentials SET role = coalesce(:role, iif(:clear_role, NULL, role)),
               projects = coalesce(:projects, iif(:clear_projects, NULL, projects)),
               expires_at = coalesce(:expires_at, iif(:clear_expiry, NULL, expires_at))
             WHERE id = :id",
        );
        Ok(update
            .bind(":role", self.role)
            .bind_json(":projects", &self.resolve(call).await?)
            .bind(":expires_at", self.expires_at)
            .bind(":clear_role", clear.contains(&Limit::Role))
            .bind(":clear_projects", clear.contains(&Limit::Projects))
            .bind(":clear_expiry", clear.contains(&Limit::ExpiresAt)))
    }
}

pub async fn project_ids(call: &Call, names: Option<&[String]>) -> Result<Option<Vec<ProjectId>>> {
    let Some(names) = names else { return Ok(None) };
    let mut ids = Vec::new();
    for name in names {
        ids.push(call.project(Some(name)).await?.id);
    }
    ids.sort_unstable();
    ids.dedup();
    Ok(Some(ids))
}
