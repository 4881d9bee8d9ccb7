use super::{Actor, ActorReply, add_identities, explain, select};
use crate::access::identity::Identity;
use crate::access::limits::project_ids;
use crate::catalog::prelude::*;
use crate::macros::word_enum;

/// Change an actor's role, projects or identities, or deactivate it. A person's agents follow the person.
#[derive(Deserialize, JsonSchema)]
pub struct UpdateActor {
    name: String,
    role: Option<Role>,
    /// false ends its sessions, and suspends its keys and grants until true
    active: Option<bool>,
    /// The only projects it reaches, however it signs in
    #[schemars(length(max = 100))]
    projects: Option<Vec<String>>,
    /// Replaces the upstream accounts and JWT subjects that are this actor
    #[schemars(length(max = 20), extend("x-aliases" = ["email"]))]
    identities: Option<Vec<Identity>>,
    /// The fields to empty
    #[serde(default)]
    clear: Vec<ActorField>,
}

word_enum! {
    enum ActorField { Projects = "projects", Identities = "identities" }
}

impl Operation for UpdateActor {
    const SPEC: Spec =
        Spec::new("update_actor", Effect::Destroy, Role::Admin, (Method::PATCH, "/actors/{name}"))
            .server_wide();
    type Output = ActorReply;

    async fn run(&self, call: &Call) -> Result<ActorReply> {
        let old = Actor::managed(call, &self.name).await?;
        let update = call
            .sql(
                "UPDATE actors SET role = coalesce(:role, role), active = coalesce(:active, active),
                   projects = coalesce(:projects, iif(:clear, NULL, projects))
                 WHERE id = :id",
            )
            .bind(":id", old.id)
            .bind(":role", self.role)
            .bind(":active", self.active)
            .bind_json(":projects", &project_ids(call, self.projects.as_deref()).await?)
            .bind(":clear", self.clear.contains(&ActorField::Projects));
        let forget = (call.sql("DELETE FROM identities WHERE actor = :id AND :replace").bind(":id", old.id))
            .bind(":replace", self.identities.is_some() || self.clear.contains(&ActorField::Identities));
        let sign_out = (call
            .sql("DELETE FROM credentials WHERE actor = :id AND kind IN ('session', 'link') AND :out"))
        .bind(":id", old.id)
        .bind(":out", self.active == Some(false));
        let identify = add_identities(&old.name, self.identities.as_deref().unwrap_or_default());
        let event = NewEvent::new(EventKind::ActorUpdated)
            .with("name", &old.name)
            .changes(&old, &self.applied_to(&old));

        let statements = [update, sign_out, forget, identify, event.log(call, None), select(&old.name)];
        let [.., updated] = call.write(statements).await.map_err(explain)?;
        call.app.access.forget_callers();
        Ok(ActorReply { actor: updated.scalar()? })
    }
}

impl UpdateActor {
    fn applied_to(&self, old: &Actor) -> Actor {
        let kept = |field| Some(old).filter(|_| !self.clear.contains(&field));
        let identities = kept(ActorField::Identities).map(|old| &old.identities);
        Actor {
            role: self.role.unwrap_or(old.role),
            active: self.active.unwrap_or(old.active),
            projects: self.projects.clone().or_else(|| kept(ActorField::Projects)?.projects.clone()),
            identities: self.identities.as_ref().or(identities).cloned().unwrap_or_default(),
            ..old.clone()
        }
    }
}
