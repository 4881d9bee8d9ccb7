//! A project as it is stored, and as callers see it.

use super::ProjectId;
use crate::catalog::prelude::*;
use crate::macros::word_enum;
use crate::tasks::{Budget, Review};
use crate::text;
use crate::workflow::{Kind, Workflow};

word_enum! {
    pub enum ProjectStatus { Active = "active", Closed = "closed" | "archived" }
}

#[derive(Clone, Deserialize)]
pub(crate) struct Project {
    pub id: ProjectId,
    pub uuid: String,
    pub name: String,
    pub closed: bool,
    pub version: i64,
    pub config: Config,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
    pub title: Option<String>,
    pub description: Option<String>,
    pub instructions: Option<String>,
    pub rules: Option<Json>,
    pub workflow: Workflow,
}

/// Selects [`Project`]s from `p`.
pub(crate) const SELECT_PROJECTS: &str = "
    SELECT p.id, p.uuid, p.name, p.closed, p.version, p.created_at, p.updated_at,
      p.title, p.description, p.instructions, p.rules, p.workflow,
      json_object('defaultMaxRetries', p.max_retries, 'defaultLeaseDurationMinutes', p.lease_minutes,
                  'reaperIntervalMinutes', p.reaper_minutes, 'retryDelaySeconds', p.retry_delay_seconds,
                  'maxRunning', p.max_running, 'review', p.review) AS config
    FROM projects p";

#[skip_serializing_none]
#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Config {
    #[schemars(range(max = 10))]
    pub default_max_retries: Option<u32>,
    #[schemars(range(min = 1, max = 1440))]
    pub default_lease_duration_minutes: Option<u32>,
    #[schemars(range(min = 1, max = 60), extend("x-rare" = true))]
    pub reaper_interval_minutes: Option<u32>,
    /// The wait before a first retry; it then doubles
    #[schemars(range(max = 86_400), extend("x-rare" = true))]
    pub retry_delay_seconds: Option<u32>,
    #[schemars(range(min = 1, max = 1_000_000))]
    pub max_running: Option<u32>,
    pub review: Option<Review>,
}

impl Config {
    pub(crate) const DEFAULT: Self = Self {
        default_max_retries: Some(3),
        default_lease_duration_minutes: Some(30),
        reaper_interval_minutes: Some(1),
        retry_delay_seconds: Some(0),
        max_running: None,
        review: Some(Review::None),
    };

    /// These settings, with `base` filling in those that are not given.
    pub(crate) fn over(&self, base: &Self) -> Self {
        Self {
            default_max_retries: self.default_max_retries.or(base.default_max_retries),
            default_lease_duration_minutes: self
                .default_lease_duration_minutes
                .or(base.default_lease_duration_minutes),
            reaper_interval_minutes: self.reaper_interval_minutes.or(base.reaper_interval_minutes),
            retry_delay_seconds: self.retry_delay_seconds.or(base.retry_delay_seconds),
            max_running: self.max_running.or(base.max_running),
            review: self.review.or(base.review),
        }
    }
}

impl Project {
    pub fn select(call: &Call, id: ProjectId) -> Statement {
        call.sql(formatcp!("{SELECT_PROJECTS} WHERE p.id = :project")).bind(":project", id)
    }

    /// The project that a `projectId` argument means.
    pub async fn load(call: &Call, argument: Option<&str>) -> Result<Self> {
        let [project] = call.read([Self::select(call, call.project(argument).await?.id)]).await?;
        project.one()
    }

    /// Aborts its batch if the project's settings or workflow have changed since they were read.
    pub fn guard(&self, call: &Call) -> Statement {
        call.sql("INSERT INTO stale SELECT 1 FROM projects WHERE id = :project AND version <> :version")
            .bind(":project", self.id)
            .bind(":version", self.version)
    }

    /// Writes the project back, unless it has changed since it was read.
    pub fn save(&self, call: &Call) -> [Statement; 2] {
        let update = call.sql(
            "UPDATE projects SET closed = :closed, max_retries = :max_retries, lease_minutes = :lease_minutes,
               reaper_minutes = :reaper_minutes, retry_delay_seconds = :retry_delay_seconds, max_running = :max_running,
               review = :review, home_state = :home_state, done_state = :done_state, title = :title,
               description = :description, instructions = :instructions, rules = :rules, workflow = :workflow,
               version = version + 1, updated_at = :now
             WHERE uuid = :uuid",
        );
        [self.guard(call), self.bind(update)]
    }

    pub(super) fn bind(&self, statement: Statement) -> Statement {
        statement
            .bind(":uuid", &self.uuid)
            .bind(":name", &self.name)
            .bind(":closed", self.closed)
            .bind(":max_retries", self.config.default_max_retries)
            .bind(":lease_minutes", self.config.default_lease_duration_minutes)
            .bind(":reaper_minutes", self.config.reaper_interval_minutes)
            .bind(":retry_delay_seconds", self.config.retry_delay_seconds)
            .bind(":max_running", self.config.max_running)
            .bind(":review", self.review())
            .bind(":home_state", self.workflow.home())
            .bind(":done_state", self.workflow.first(Kind::Completed))
            .bind(":title", &self.title)
            .bind(":description", &self.description)
            .bind(":instructions", &self.instructions)
            .bind_json(":rules", &self.rules)
            .bind_json(":workflow", &self.workflow)
    }

    pub fn review(&self) -> Review {
        self.config.review.unwrap_or(Review::None)
    }

    pub fn require_open(&self) -> Result<()> {
        if !self.closed {
            return Ok(());
        }
        Err(Code::Conflict.because(format!(
            "The project {} is closed, so it takes no new tasks or claims. Reopen it in its settings, or with update_project on /mcp/all.",
            self.name
        )))
    }

    /// Refuses a review that the workflow has no column for.
    pub fn require_room_for(&self, review: Review) -> Result<()> {
        if review == Review::None || self.workflow.first(Kind::Review).is_some() {
            return Ok(());
        }
        Err(Error::invalid(format!(
            "{review} review needs a state of the kind review in the workflow of {}.",
            self.name
        )))
    }

    pub fn view(self) -> ProjectView {
        ProjectView {
            id: self.uuid,
            name: self.name,
            title: self.title,
            status: if self.closed { ProjectStatus::Closed } else { ProjectStatus::Active },
            description: self.description,
            instructions: self.instructions,
            rules: self.rules,
            config: Some(self.config),
            version: Some(self.version),
            created_at: self.created_at,
            updated_at: Some(self.updated_at),
        }
    }
}

#[skip_serializing_none]
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ProjectView {
    pub id: String,
    pub name: String,
    pub title: Option<String>,
    pub status: ProjectStatus,
    pub description: Option<String>,
    pub instructions: Option<String>,
    pub rules: Option<Json>,
    pub config: Option<Config>,
    pub version: Option<i64>,
    pub created_at: Timestamp,
    pub updated_at: Option<Timestamp>,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
pub struct ProjectReply {
    pub project: ProjectView,
    /// What was cut short, and how to get it.
    pub cut: Option<Vec<String>>,
}

impl ProjectReply {
    pub(super) fn within(chars: usize, project: Project) -> Self {
        let (mut project, mut budget) = (project.view(), Budget::new(chars));
        let how = || "get_project with full: true has it all".to_owned();
        budget.text(&mut project.instructions, chars, how);
        budget.json(&mut project.rules, chars, how);
        budget.text(&mut project.description, chars, how);
        Self { project, cut: budget.cuts() }
    }
}

/// Names of projects and task types appear in refs, URLs and file names, so they stay plain.
pub(crate) fn check_slug(name: &str) -> Result<()> {
    if (1..=64).contains(&name.len())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
    {
        return Ok(());
    }
    Err(Error::invalid(format!(
        "name: {:?} is not 1 to 64 letters, digits, - or _.",
        text::excerpt(name, 80)
    )))
}
