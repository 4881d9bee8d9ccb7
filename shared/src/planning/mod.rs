//! Planning, review and questions. The server runs no model: it stores and checks what the calling agent supplies.

mod answer;
mod ask;
mod list_research;
mod outline;
mod plan;
mod questions;
mod research;
mod research_notes;
mod rules;
mod split;
mod verdict;
mod verify;

pub use answer::AnswerQuestion;
pub use ask::AskQuestion;
pub use list_research::ListResearch;
pub use plan::PlanTask;
pub(crate) use questions::SELECT_QUESTIONS;
pub use questions::{ListQuestions, Question};
pub use research::ResearchMode;
pub(crate) use research::collect_text;
pub use rules::InitProjectRules;
pub use split::SplitTasks;
pub use verify::VerifyTask;

use crate::catalog::Entry;

pub(crate) static OPERATIONS: [Entry; 9] = [
    Entry::of::<PlanTask>(),
    Entry::of::<SplitTasks>(),
    Entry::of::<VerifyTask>(),
    Entry::of::<InitProjectRules>(),
    Entry::of::<ResearchMode>(),
    Entry::of::<ListResearch>(),
    Entry::of::<AskQuestion>(),
    Entry::of::<AnswerQuestion>(),
    Entry::of::<ListQuestions>(),
];
