//! Where a card can go from each column, and where the queue's verbs take it.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::Serialize;

use super::{Kind, Workflow};
use crate::{Code, Error, Result, text};

/// One transition out of a column.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Move<Text> {
    pub name: Text,
    pub to: Text,
}

impl Workflow {
    pub fn kind(&self, state: &str) -> Kind {
        self.kinds.get(state).copied().unwrap_or(Kind::Waiting)
    }

    /// A state's own spelling.
    pub fn state(&self, name: &str) -> Result<&str> {
        let found = self.states.iter().find(|state| same_name(state, name)).map(String::as_str);
        found.ok_or_else(|| {
            Error::invalid(format!("state: {}.", crate::macros::not_one_of(name, &self.states)))
        })
    }

    pub fn first(&self, kind: Kind) -> Option<&str> {
        self.states.iter().map(String::as_str).find(|state| self.kind(state) == kind)
    }

    /// The queued column to which work goes back when nothing says otherwise.
    pub fn home(&self) -> &str {
        let initial = Some(self.initial_state.as_str()).filter(|state| self.kind(state) == Kind::Queued);
        initial.or_else(|| self.first(Kind::Queued)).unwrap_or(&self.initial_state)
    }

    pub fn moves(&self, from: &str) -> Vec<Move<&str>> {
        let is_terminal = self.terminal_states.iter().any(|state| state == from);
        let from_all = self
            .from_all
            .iter()
            .filter(|_| !is_terminal)
            .map(|step| Move { name: step.name.as_str(), to: step.to.as_str() });
        let to_all = (self.to_all.iter().filter(|step| step.from == from))
            .flat_map(|step| self.states.iter().map(|to| Move { name: step.name.as_str(), to: to.as_str() }));
        let mut seen = BTreeSet::new();
        let moves = self.drawn_moves(from).chain(from_all.chain(to_all).filter(|step| step.to != from));
        moves.filter(|step| seen.insert((step.name, step.to))).collect()
    }

    /// [`Self::moves`] for a reply.
    pub fn available(&self, from: &str) -> Vec<Move<String>> {
        self.moves(from)
            .into_iter()
            .map(|step| Move { name: step.name.to_owned(), to: step.to.to_owned() })
            .collect()
    }

    /// The one move with this name, this target, or both.
    pub fn find_move(&self, from: &str, name: Option<&str>, to: Option<&str>) -> Result<Move<&str>> {
        let mut moves = self.moves(from);
        moves.retain(|step| {
            name.is_none_or(|name| same_name(step.name, name)) && to.is_none_or(|to| same_name(step.to, to))
        });
        match moves.as_slice() {
            [first, rest @ ..] if rest.iter().all(|step| step.to == first.to) => Ok(*first),
            [] => {
                let wanted = name
                    .map_or_else(|| format!("to {:?}", to.unwrap_or_default()), |name| format!("{name:?}"));
                Err(self.refusal(
                    from,
                    format!("There is no transition {} from {from}.", text::excerpt(&wanted, 60)),
                ))
            }
            _ => {
                Err(self.refusal(from, "That transition leads to several states: give state too.".to_owned()))
            }
        }
    }

    /// An `INVALID_TRANSITION` that lists what is available.
    pub fn refusal(&self, from: &str, cause: String) -> Error {
        let moves = self.moves(from);
        let listed = text::list(moves.iter().map(|step| format!("{} (to {})", step.name, step.to)));
        let listed = if moves.is_empty() { "none" } else { &listed };
        Code::InvalidTransition
            .because(format!("{cause} Available transitions: {listed}."))
            .with("available", &moves)
    }

    /// The column in which a claim leaves the card. Without a running column next to it, the card stays.
    pub fn claim_target<'a>(&'a self, from: &'a str) -> &'a str {
        let running =
            self.moves(from).into_iter().map(|step| step.to).find(|to| self.kind(to) == Kind::Running);
        running.filter(|_| self.kind(from) == Kind::Queued).unwrap_or(from)
    }

    /// The queued column of the same stage: `state` itself, or the first whose claims lead to it.
    pub fn queue_of(&self, state: &str) -> Option<&str> {
        let mut queues =
            self.states.iter().map(String::as_str).filter(|queue| self.kind(queue) == Kind::Queued);
        queues.find(|queue| *queue == state || self.claim_target(queue) == state)
    }

    /// Where finishing the work in `from` takes a card: along `transition`, or else the one way onward.
    pub fn completion(&self, from: &str, transition: Option<&str>, needs_review: bool) -> Option<&str> {
        let target = match transition {
            Some(name) => self.find_move(from, Some(name), None).ok()?.to,
            None => {
                let onward = self.onward(from);
                let of = |kinds: &[Kind]| {
                    onward.iter().copied().filter(|to| kinds.contains(&self.kind(to))).collect::<Vec<_>>()
                };
                let (review, direct) = (of(&[Kind::Review]), of(&[Kind::Completed, Kind::Queued]));
                let preferred = if needs_review { [review, direct] } else { [direct, review] };
                match preferred
                    .into_iter()
                    .chain([of(&[Kind::Waiting])])
                    .find(|targets| !targets.is_empty())?[..]
                {
                    [only] => only,
                    _ => return None,
                }
            }
        };
        match self.kind(target) {
            Kind::Running | Kind::Cancelled => None,
            Kind::Completed if needs_review => self.first(Kind::Review),
            _ => Some(target),
        }
    }

    /// Where approval takes a card from a review column.
    pub fn approval(&self, from: &str) -> Option<&str> {
        let named = self.find_move(from, Some("approve"), None).ok().map(|step| step.to);
        let completed = || self.onward(from).into_iter().find(|to| self.kind(to) == Kind::Completed);
        named.or_else(completed).or_else(|| self.completion(from, None, false))
    }

    /// The queued column to which a failed verification sends a card.
    pub fn rejection(&self, from: &str) -> &str {
        let approval = self.approval(from);
        let mut targets = self.moves(from).into_iter().map(|step| step.to);
        targets.find(|to| self.kind(to) == Kind::Queued && approval != Some(to)).unwrap_or(self.home())
    }

    /// The columns next to `from` that lie further from the start, or that complete the task.
    pub fn onward(&self, from: &str) -> Vec<&str> {
        let distances = self.distances();
        // Only a wildcard leads to a column that has no distance, so what is drawn from there leads back.
        let is_further = |to: &str| distances.get(from).is_some_and(|here| distances.get(to) > Some(here));
        let drawn: Vec<_> = self.drawn_moves(from).map(|step| step.to).collect();
        let mut targets: Vec<_> = self.moves(from).into_iter().map(|step| step.to).collect();
        targets.retain(|to| match self.kind(to) {
            Kind::Completed => true,
            Kind::Cancelled => false,
            kind => drawn.contains(to) && (is_further(to) || (kind == Kind::Review && *to != from)),
        });
        targets.sort_unstable();
        targets.dedup();
        targets
    }

    fn drawn_moves(&self, from: &str) -> impl Iterator<Item = Move<&str>> {
        self.transitions
            .iter()
            .filter(move |step| step.from == from)
            .map(|step| Move { name: step.name.as_str(), to: step.to.as_str() })
    }

    /// Steps from the initial state. Wildcards are left out, since they would put every column next to it.
    fn distances(&self) -> BTreeMap<&str, usize> {
        reach(&self.initial_state, |state| self.drawn_moves(state).map(|step| step.to).collect())
    }

    /// The states to which some path leads from `start`.
    pub(super) fn reachable<'a>(&'a self, start: &'a str) -> Vec<&'a str> {
        reach(start, |state| self.moves(state).into_iter().map(|step| step.to).collect())
            .into_keys()
            .collect()
    }
}

fn reach<'a>(start: &'a str, next: impl Fn(&str) -> Vec<&'a str>) -> BTreeMap<&'a str, usize> {
    let mut distances = BTreeMap::new();
    let mut frontier = vec![start];
    for distance in 0.. {
        frontier
            .retain(|state| !distances.contains_key(state) && distances.insert(*state, distance).is_none());
        if frontier.is_empty() {
            break;
        }
        frontier = frontier.into_iter().flat_map(&next).collect();
    }
    distances
}

fn same_name(ours: &str, given: &str) -> bool {
    ours.eq_ignore_ascii_case(given.trim())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    fn workflows() -> impl Strategy<Value = Workflow> {
        let state = || prop::sample::select(&["todo", "doing", "test", "review", "done", "dropped"]);
        let steps = prop::collection::vec((state(), state(), "[a-h]"), 0..8);
        let kinds = prop::collection::btree_map(state(), prop::sample::select(Kind::ALL), 0..2);
        (steps, kinds).prop_map(|(steps, kinds)| {
            let steps: Vec<_> = steps
                .iter()
                .map(|(from, to, name)| json!({ "from": from, "to": to, "name": name }))
                .collect();
            let states = ["todo", "doing", "test", "review", "done", "dropped"];
            let (wildcards, terminal_states) = (steps.len().min(1), &states[4..]);
            let written = json!({
                "states": states, "initial_state": "todo", "terminal_states": terminal_states, "kinds": kinds,
                "transitions": steps, "from_all": steps[..wildcards], "to_all": steps[..wildcards],
            });
            serde_json::from_value(written).unwrap()
        })
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn no_workflow_lets_finished_work_skip_its_review(written in workflows(), name in prop::option::of("[a-h]")) {
            let Ok(workflow) = written.validated() else { return Ok(()) };
            prop_assert_eq!(&workflow.validated().unwrap(), &workflow);
            prop_assert_eq!(workflow.kind(workflow.home()), Kind::Queued);
            for state in &workflow.states {
                let kind = workflow.completion(state, name.as_deref(), true).map(|target| workflow.kind(target));
                prop_assert!(matches!(kind, None | Some(Kind::Review | Kind::Queued | Kind::Waiting)));
                prop_assert_eq!(workflow.kind(workflow.rejection(state)), Kind::Queued);
            }
        }
    }
}
