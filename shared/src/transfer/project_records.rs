//! All that a project's tasks refer to.

use super::record;
use crate::access::ActorKind;
use crate::catalog::prelude::*;
use crate::projects::Config;
use crate::task_types::DuplicateHandling;
use crate::workflow::Workflow;

record! {
    #[derive(Default)]
    #[schemars(extend("x-unlisted" = true))]
    pub struct ProjectRecords {
        /// Used if the project does not exist yet
        pub project: Option<ProjectRecord>,
        pub actors: Vec<ActorRecord>,
        pub task_types: Vec<TaskTypeRecord>,
        pub research: Vec<ResearchRecord>,
    }
}

record! {
    #[derive(Default)]
    pub struct ProjectRecord {
        pub id: Option<String>,
        pub name: Option<String>,
        #[schemars(length(max = 200))]
        pub title: Option<String>,
        #[schemars(length(max = 4000))]
        pub description: Option<String>,
        #[schemars(length(max = 12_000))]
        pub instructions: Option<String>,
        pub rules: Option<Json>,
        pub config: Option<Config>,
        pub workflow: Option<Workflow>,
        pub closed: bool,
        pub created_at: Option<Timestamp>,
        pub updated_at: Option<Timestamp>,
    }
}

record! {
    /// Who work is attributed to. It says nothing of what they may do.
    pub struct ActorRecord {
        #[schemars(length(min = 1, max = 129))]
        pub name: String,
        pub kind: ActorKind,
        pub owner: Option<String>,
    }
}

record! {
    #[derive(Default)]
    pub struct TaskTypeRecord {
        pub id: Option<String>,
        pub name: String,
        /// Every version, oldest first; "" is no template
        pub templates: Vec<String>,
        #[schemars(length(max = 1000), inner(length(min = 1, max = 64)))]
        pub variables: Vec<String>,
        pub duplicate_handling: Option<DuplicateHandling>,
        #[schemars(range(max = 10))]
        pub max_retries: Option<u32>,
        #[schemars(range(min = 1, max = 1440))]
        pub lease_minutes: Option<u32>,
    }
}

record! {
    pub struct ResearchRecord {
        #[schemars(length(min = 1, max = 300))]
        pub topic: String,
        pub notes: Json,
        pub updated_by: Option<String>,
        pub updated_at: Timestamp,
    }
}

impl TaskTypeRecord {
    pub fn template(&self) -> Option<&str> {
        self.templates.last().map(String::as_str).filter(|template| !template.is_empty())
    }
}
