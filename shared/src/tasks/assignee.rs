//! Turning the name in an `assignee` argument into an actor.

use crate::access::ActorId;
use crate::catalog::prelude::*;
use crate::text;

pub(super) const ME: &str = "@me";

#[derive(Clone, Deserialize)]
pub(super) struct Assignee {
    pub id: ActorId,
    pub name: String,
}

impl Assignee {
    pub fn select<'a>(call: &Call, names: impl Iterator<Item = &'a String>) -> Statement {
        let names: std::collections::BTreeSet<_> = names.map(|name| name.trim_start_matches('@')).collect();
        call.sql(
            "SELECT a.id, a.name FROM json_each(:names) CROSS JOIN actors a ON a.name = value WHERE a.active",
        )
        .bind_json(":names", &names)
    }

    /// `known` holds the rows of [`Self::select`].
    pub fn named(call: &Call, name: &str, known: &[Self]) -> Result<Self> {
        if name == ME {
            return Ok(Self { id: call.caller.actor, name: call.caller.name.to_string() });
        }
        let found = known.iter().find(|actor| actor.name.eq_ignore_ascii_case(name.trim_start_matches('@')));
        found.cloned().ok_or_else(|| {
            Error::invalid(format!(
                "assignee: there is no active actor {:?}. See list_actors, or use @me.",
                text::excerpt(name, 80)
            ))
        })
    }
}
