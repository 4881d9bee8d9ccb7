//! Writing events. One commits with each change.

use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::catalog::Call;
use crate::db::Statement;
use crate::macros::{row_id, word_enum};
use crate::projects::ProjectId;

row_id!(pub struct EventId);

word_enum! {
    pub enum EventKind {
        TaskCreated = "task_created",
        TaskUpdated = "task_updated",
        TaskClaimed = "task_claimed",
        TaskTransitioned = "task_transitioned",
        TaskSubmitted = "task_submitted",
        TaskCompleted = "task_completed",
        TaskFailed = "task_failed",
        TaskCancelled = "task_cancelled",
        TaskReleased = "task_released",
        TaskRetried = "task_retried",
        TaskReopened = "task_reopened",
        TaskBlocked = "task_blocked",
        TaskUnblocked = "task_unblocked",
        TaskMoved = "task_moved",
        TaskDeleted = "task_deleted",
        TaskRestored = "task_restored",
        TaskVerified = "task_verified",
        TaskRejected = "task_rejected",
        AttemptFailed = "attempt_failed",
        LeaseExpired = "lease_expired",
        LeaseExtended = "lease_extended",
        ReviewClaimed = "review_claimed",
        QuestionAsked = "question_asked",
        QuestionAnswered = "question_answered",
        CommentAdded = "comment_added",
        CommentEdited = "comment_edited",
        DependencyAdded = "dependency_added",
        DependencyRemoved = "dependency_removed",
        AttachmentAdded = "attachment_added",
        AttachmentRemoved = "attachment_removed",
        ProjectCreated = "project_created",
        ProjectUpdated = "project_updated",
        ProjectImported = "project_imported",
        WorkflowSet = "workflow_set",
        RulesUpdated = "rules_updated",
        ResearchSaved = "research_saved",
        TaskTypeCreated = "task_type_created",
        TaskTypeUpdated = "task_type_updated",
        ActorCreated = "actor_created",
        ActorUpdated = "actor_updated",
        KeyCreated = "key_created",
        KeyUpdated = "key_updated",
        KeyRevoked = "key_revoked",
        GrantCreated = "grant_created",
        GrantUpdated = "grant_updated",
        GrantRevoked = "grant_revoked",
        ClientCreated = "client_created",
        ClientDeleted = "client_deleted",
        SignInLinkCreated = "sign_in_link_created",
        SignedIn = "signed_in",
        WebhookCreated = "webhook_created",
        WebhookUpdated = "webhook_updated",
        WebhookDeleted = "webhook_deleted",
    }
}

#[derive(Clone, Serialize)]
pub(crate) struct NewEvent {
    pub kind: EventKind,
    #[serde(skip_serializing_if = "Map::is_empty")]
    data: Map<String, Value>,
    tells_of: Option<ProjectId>,
}

impl NewEvent {
    pub fn new(kind: EventKind) -> Self {
        Self { kind, data: Map::new(), tells_of: None }
    }

    /// Adds a detail, unless it is null. Never a secret: events are kept, and sent to webhooks.
    pub fn with(mut self, key: &str, detail: impl Serialize) -> Self {
        match serde_json::to_value(detail) {
            Ok(Value::Null) | Err(_) => {}
            Ok(detail) => drop(self.data.insert(key.to_owned(), detail)),
        }
        self
    }

    /// Records the old and new value of each field in which two versions of a record differ.
    pub fn changes<T: Serialize>(self, old: &T, new: &T) -> Self {
        let [old, new] = [old, new].map(|record| serde_json::to_value(record).unwrap_or_default());
        let fields = [&old, &new].into_iter().filter_map(Value::as_object).flat_map(Map::keys);
        let changed = fields.filter(|field| old[field] != new[field]);
        let changes: Map<_, _> =
            changed.map(|field| (field.clone(), json!({ "old": old[field], "new": new[field] }))).collect();
        if changes.is_empty() { self } else { self.with("changes", changes) }
    }

    /// Hides the details from whoever may not see this other project.
    pub fn telling_of(self, project: ProjectId) -> Self {
        Self { tells_of: Some(project), ..self }
    }

    pub fn has_changes(&self) -> bool {
        self.data.contains_key("changes")
    }

    /// The statement that logs this for a project, or with none, for the server as a whole.
    pub fn log(&self, call: &Call, project: Option<ProjectId>) -> Statement {
        self.bind(call.sql("INSERT INTO events (at, kind, actor, project, data) VALUES (:now, :kind, :actor, :project, :data)"))
            .bind(":project", project)
    }

    /// Binds `:kind`, `:data` and `:tells_of`, for a statement that finds the event's other columns itself.
    pub fn bind(&self, statement: Statement) -> Statement {
        statement
            .bind(":kind", self.kind)
            .bind(":tells_of", self.tells_of)
            .bind_json(":data", &Some(&self.data).filter(|data| !data.is_empty()))
    }
}
