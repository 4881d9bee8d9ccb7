//! Actors: the people and agents that work is attributed to.

mod create;
mod list;
mod update;

pub use create::CreateActor;
pub use list::{GetActor, ListActors};
pub use update::UpdateActor;

use super::identity::Identity;
use super::shown::{PROJECT_NAMES, written};
use super::{ActorId, ActorKind};
use crate::catalog::prelude::*;
use crate::db::sql;
use crate::text;

const NAME_CHARS: usize = 64;

#[skip_serializing_none]
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Actor {
    pub id: ActorId,
    pub name: String,
    #[serde(rename = "type")]
    pub kind: ActorKind,
    pub role: Role,
    pub owner: Option<String>,
    pub active: bool,
    /// Shown to admins only.
    pub projects: Option<Vec<String>>,
    /// Shown to admins only.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub identities: Vec<Identity>,
    pub created_at: Timestamp,
}

#[derive(Serialize, JsonSchema)]
pub struct ActorReply {
    pub actor: Actor,
}

/// SQL for the JSON of the [`Actor`] in the row `t`.
const JSON: &str = formatcp!(
    "json_patch(json_object(), json_object(
       'id', t.id, 'name', t.name, 'type', t.kind, 'role', t.role,
       'owner', (SELECT name FROM actors WHERE id = t.owner), 'active', json(iif(t.active, 'true', 'false')),
       'projects', {PROJECT_NAMES},
       'identities', json((SELECT json_group_array(identity) FROM identities WHERE actor = t.id GROUP BY actor)),
       'createdAt', {}))",
    written!("t.created_at")
);

impl Actor {
    /// `@me` is the caller.
    pub async fn named(call: &Call, name: &str) -> Result<Self> {
        let name = if name == "@me" { &call.caller.name } else { name };
        let [found] = call.read([select(name)]).await?;
        found.scalar::<Option<Self>>()?.ok_or_else(|| {
            let name = text::excerpt(name, 80);
            Code::NotFound.because(format!("There is no actor {name:?}. list_actors shows them all."))
        })
    }

    /// [`Self::named`], for a caller that is about to change the actor or make it a credential.
    pub async fn managed(call: &Call, name: &str) -> Result<Self> {
        let actor = Self::named(call, name).await?;
        call.caller.may_manage(actor.kind)?;
        Ok(actor)
    }
}

fn select(name: &str) -> Statement {
    sql(formatcp!("SELECT {JSON} FROM actors t WHERE t.name = :name")).bind(":name", name)
}

pub fn add_identities(name: &str, identities: &[Identity]) -> Statement {
    sql("INSERT INTO identities
         SELECT DISTINCT value, (SELECT id FROM actors WHERE name = :name) FROM json_each(:identities)")
    .bind(":name", name)
    .bind_json(":identities", identities)
}

/// Says what a refused write of an actor ran into.
fn explain(mut error: Error) -> Error {
    const CAUSES: [(&str, &str); 3] = [
        ("actors.name", "An actor with that name exists. Choose another, or use update_actor."),
        ("identities.identity", "One of the identities belongs to another actor. Remove it there first."),
        ("an_admin_remains", "That is the last admin. Make another person an admin of all projects first."),
    ];
    if let Some((_, cause)) = CAUSES.iter().find(|(constraint, _)| error.violates(constraint)) {
        error.message = (*cause).to_owned();
    }
    error
}

/// ASCII only, so that no name can be made to look like another.
fn is_name(name: &str) -> bool {
    name.len() <= NAME_CHARS
        && name.starts_with(|first: char| first.is_ascii_alphanumeric())
        && name.chars().all(|each| each.is_ascii_alphanumeric() || "-_.".contains(each))
}

/// A valid name made from any text: `Claude Code` becomes `claude-code`.
pub fn name_from(text: &str, fallback: &str) -> String {
    let words = text.split(|each: char| !each.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let name = words.collect::<Vec<_>>().join("-").to_ascii_lowercase();
    if name.is_empty() { fallback.to_owned() } else { text::head(&name, 40).trim_end_matches('-').to_owned() }
}

#[cfg(test)]
mod tests {
    use super::*;

    proptest::proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn any_text_makes_a_valid_name(text in "\\PC{0,120}") {
            assert!(is_name(&name_from(&text, "app")));
        }
    }
}
