use super::{Actor, ActorReply, JSON};
use crate::access::Caller;
use crate::catalog::prelude::*;

/// List the people and agents that tasks can be assigned to.
#[derive(Deserialize, JsonSchema)]
pub struct ListActors {
    #[serde(flatten)]
    page: Page,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ActorList {
    pub actors: Vec<Actor>,
    pub next_cursor: Option<String>,
}

impl Operation for ListActors {
    const SPEC: Spec = Spec::new("list_actors", Effect::Read, Role::ReadOnly, (Method::GET, "/actors"));
    type Output = ActorList;

    async fn run(&self, call: &Call) -> Result<ActorList> {
        let list = call.sql(formatcp!(
            "SELECT {JSON} FROM actors t WHERE t.id > coalesce(:after, 0)
             ORDER BY t.id LIMIT :limit OFFSET :offset"
        ));
        let [found] = call.read([self.page.bind(list)?]).await?;
        let mut actors = found.column()?.into_iter().map(|actor| shown_to(&call.caller, actor)).collect();
        let next_cursor = self.page.cut(&mut actors, |actor| actor.id);
        Ok(ActorList { actors, next_cursor })
    }
}

/// Get a person or an agent by name.
#[derive(Deserialize, JsonSchema)]
pub struct GetActor {
    name: String,
}

impl Operation for GetActor {
    const SPEC: Spec = Spec::new("get_actor", Effect::Read, Role::ReadOnly, (Method::GET, "/actors/{name}"));
    type Output = ActorReply;

    async fn run(&self, call: &Call) -> Result<ActorReply> {
        Ok(ActorReply { actor: shown_to(&call.caller, Actor::named(call, &self.name).await?) })
    }
}

/// Addresses are private, and a limit names projects that the caller may not see.
fn shown_to(caller: &Caller, actor: Actor) -> Actor {
    if caller.runs_the_server() { actor } else { Actor { projects: None, identities: Vec::new(), ..actor } }
}
