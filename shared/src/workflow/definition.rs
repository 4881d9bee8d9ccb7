//! A workflow as users write it, and what makes one valid.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::macros::word_enum;
use crate::{Error, Result, text};

word_enum! {
    /// What a column means to the scheduler.
    pub enum Kind {
        Queued = "queued",
        Running = "running",
        Waiting = "waiting",
        Review = "review",
        Completed = "completed",
        Cancelled = "cancelled",
    }
}

impl Kind {
    pub fn has_ended(self) -> bool {
        matches!(self, Self::Completed | Self::Cancelled)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Workflow {
    /// The board's columns, in order
    #[schemars(length(min = 2, max = 50))]
    pub states: Vec<String>,
    pub initial_state: String,
    #[schemars(length(max = 50))]
    pub terminal_states: Vec<String>,
    #[serde(default)]
    #[schemars(length(max = 500))]
    pub transitions: Vec<Transition>,
    /// Transitions from every state that is not terminal
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = 10))]
    pub from_all: Vec<FromAll>,
    /// Transitions from one state to every other
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = 10))]
    pub to_all: Vec<ToAll>,
    /// What each state means to the queue; inferred where left out
    #[serde(default)]
    pub kinds: BTreeMap<String, Kind>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Transition {
    pub from: String,
    pub to: String,
    pub name: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct FromAll {
    pub to: String,
    pub name: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ToAll {
    pub from: String,
    pub name: String,
}

impl Default for Workflow {
    fn default() -> Self {
        let transitions = [
            ("backlog", "start", "in_progress"),
            ("in_progress", "submit", "review"),
            ("in_progress", "complete", "done"),
            ("review", "approve", "done"),
            ("review", "reject", "backlog"),
            ("done", "reopen", "backlog"),
            ("cancelled", "reopen", "backlog"),
        ];
        let mut workflow = Self {
            states: ["backlog", "in_progress", "review", "done", "cancelled"].map(String::from).into(),
            initial_state: "backlog".into(),
            terminal_states: vec!["done".into(), "cancelled".into()],
            transitions: transitions
                .map(|(from, name, to)| Transition { from: from.into(), to: to.into(), name: name.into() })
                .into(),
            from_all: vec![FromAll { to: "cancelled".into(), name: "cancel".into() }],
            to_all: Vec::new(),
            kinds: BTreeMap::new(),
        };
        workflow.infer_kinds();
        workflow
    }
}

impl Workflow {
    /// The workflow with every kind filled in, or what is wrong with it.
    pub fn validated(&self) -> Result<Self> {
        let mut workflow = self.clone();
        workflow.infer_kinds();
        let checked = self.check_names().and_then(|()| workflow.check_kinds());
        checked.map(|()| workflow).map_err(|problem| Error::invalid(format!("workflow: {problem}.")))
    }

    fn check_names(&self) -> Result<(), String> {
        let steps = self.transitions.iter().map(|step| (&step.name, vec![&step.from, &step.to]));
        let steps = (steps.chain(self.from_all.iter().map(|step| (&step.name, vec![&step.to]))))
            .chain(self.to_all.iter().map(|step| (&step.name, vec![&step.from])));
        let (names, ends): (Vec<_>, Vec<_>) = steps.unzip();
        let is_plain = |name: &str| {
            (1..=40).contains(&name.chars().count())
                && name.trim() == name
                && name.chars().all(|c| c.is_alphanumeric() || " _-".contains(c))
        };
        if let Some(name) = self.states.iter().chain(names).find(|name| !is_plain(name)) {
            return Err(format!(
                "the name {:?} is not 1 to 40 letters, digits, spaces, - or _",
                text::excerpt(name, 60)
            ));
        }
        if let Some(state) = first_repeat(self.states.iter().map(|state| state.to_lowercase())) {
            return Err(format!("the state {state:?} is listed twice"));
        }
        let mentioned =
            (ends.into_iter().flatten()).chain([&self.initial_state]).chain(&self.terminal_states);
        if let Some(state) = mentioned.chain(self.kinds.keys()).find(|state| !self.states.contains(state)) {
            return Err(format!(
                "{:?} is not one of the states {}",
                text::excerpt(state, 60),
                text::list(&self.states)
            ));
        }
        match first_repeat(self.transitions.iter().map(|step| (&step.from, step.name.to_lowercase()))) {
            Some((state, name)) => Err(format!("two transitions from {state:?} are named {name:?}")),
            None => Ok(()),
        }
    }

    fn infer_kinds(&mut self) {
        let terminals = &self.terminal_states;
        let says_done =
            |state: &String| ["done", "completed", "closed"].contains(&state.to_lowercase().as_str());
        let none_completes =
            !terminals.iter().any(says_done) && !self.kinds.values().any(|kind| *kind == Kind::Completed);
        let inferred = |state: &String| {
            if terminals.contains(state) {
                let completes = says_done(state) || (none_completes && terminals.first() == Some(state));
                Some(if completes { Kind::Completed } else { Kind::Cancelled })
            } else if *state == self.initial_state {
                Some(Kind::Queued)
            } else {
                Kind::suggested_by(state).filter(|kind| *kind == Kind::Review)
            }
        };
        let mut kinds: BTreeMap<_, _> =
            self.states.iter().filter_map(|state| Some((state.clone(), inferred(state)?))).collect();
        kinds.extend(self.kinds.clone());
        let mut successors = self.moves(&self.initial_state).into_iter().map(|step| step.to);
        if let Some(first) =
            successors.find(|state| kinds.get(*state).is_none_or(|kind| *kind == Kind::Running))
        {
            kinds.insert(first.to_owned(), Kind::Running);
        }
        for state in &self.states {
            kinds.entry(state.clone()).or_insert(Kind::Waiting);
        }
        self.kinds = kinds;
    }

    fn check_kinds(&self) -> Result<(), String> {
        if let Some((state, kind)) =
            self.kinds.iter().find(|(state, kind)| kind.has_ended() != self.terminal_states.contains(state))
        {
            return Err(format!(
                "{state:?} is {kind}, but terminal states, and only they, are completed or cancelled"
            ));
        }
        if !matches!(self.kind(&self.initial_state), Kind::Queued | Kind::Waiting) {
            return Err(format!(
                "the initial state {:?} must be queued or waiting, and not terminal",
                self.initial_state
            ));
        }
        match [Kind::Queued, Kind::Completed].into_iter().find(|kind| self.first(*kind).is_none()) {
            Some(kind) => Err(format!("it needs a state of the kind {kind}; see terminal_states and kinds")),
            None => Ok(()),
        }
    }
}

impl Kind {
    /// What people mean by a column of this name.
    pub fn suggested_by(state: &str) -> Option<Self> {
        match state.to_lowercase().replace([' ', '_', '-'], "").as_str() {
            "review" | "inreview" | "codereview" | "needsreview" => Some(Self::Review),
            "inprogress" | "doing" => Some(Self::Running),
            _ => None,
        }
    }
}

fn first_repeat<T: Ord + Clone>(mut items: impl Iterator<Item = T>) -> Option<T> {
    let mut seen = BTreeSet::new();
    items.find(|item| !seen.insert(item.clone()))
}
