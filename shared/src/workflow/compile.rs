//! A workflow as the rows that the queue's SQL joins.

use std::collections::BTreeSet;

use serde::Serialize;

use super::{Kind, Workflow};
use crate::db::{Statement, sql};

#[derive(Serialize)]
struct Exit<'a> {
    state: &'a str,
    transition: String,
    needs_review: bool,
    target: &'a str,
    keeps_approval: bool,
}

impl Workflow {
    /// Replaces the compiled rows of the project with this UUID, which a new project has before it has an id.
    pub fn compile(&self, project_uuid: &str) -> [Statement; 4] {
        let states: Vec<_> =
            self.states.iter().map(|state| (state, self.kind(state), self.claim_target(state))).collect();
        [
            sql("DELETE FROM states WHERE project = (SELECT id FROM projects WHERE uuid = :uuid)"),
            sql("DELETE FROM exits WHERE project = (SELECT id FROM projects WHERE uuid = :uuid)"),
            sql("INSERT INTO states SELECT p.id, value ->> 0, value ->> 1, value ->> 2
                 FROM projects p, json_each(:states) WHERE p.uuid = :uuid")
            .bind_json(":states", &states),
            sql("INSERT OR IGNORE INTO exits
                 SELECT p.id, value ->> 'state', value ->> 'transition', value ->> 'needs_review',
                   value ->> 'target', value ->> 'keeps_approval'
                 FROM projects p, json_each(:exits) WHERE p.uuid = :uuid")
            .bind_json(":exits", &self.exits()),
        ]
        .map(|statement| statement.bind(":uuid", project_uuid))
    }

    fn exits(&self) -> Vec<Exit<'_>> {
        let mut exits = Vec::new();
        let is_worked_in = |state: &&String| match self.kind(state) {
            Kind::Queued => self.claim_target(state) == *state,
            kind => kind == Kind::Running,
        };
        for state in self.states.iter().filter(is_worked_in) {
            let onward = self.onward(state);
            let names: BTreeSet<_> =
                self.moves(state).into_iter().map(|step| Some(step.name)).chain([None]).collect();
            for transition in names {
                for needs_review in [false, true] {
                    if let Some(target) = self.completion(state, transition, needs_review) {
                        let transition = transition.unwrap_or_default().to_ascii_lowercase();
                        let keeps_approval = onward.contains(&target) && self.kind(target) != Kind::Review;
                        exits.push(Exit { state, transition, needs_review, target, keeps_approval });
                    }
                }
            }
        }
        exits
    }
}
