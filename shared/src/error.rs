//! The one error vocabulary. Each interface renders it at its edge.

use std::ops::{Deref, DerefMut};

use axum::Json;
use axum::response::{IntoResponse, Response};
use http::{HeaderValue, StatusCode, header};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::db::DbError;
use crate::macros::word_enum;

pub type Result<T, E = Error> = std::result::Result<T, E>;

word_enum! {
    pub enum Code {
        InvalidParams = "INVALID_PARAMS",
        TooLarge = "TOO_LARGE",
        Unauthenticated = "UNAUTHENTICATED",
        PermissionDenied = "PERMISSION_DENIED",
        NotFound = "NOT_FOUND",
        ProjectNotFound = "PROJECT_NOT_FOUND",
        TaskNotFound = "TASK_NOT_FOUND",
        NoTasksAvailable = "NO_TASKS_AVAILABLE",
        LeaseLost = "LEASE_LOST",
        InvalidTransition = "INVALID_TRANSITION",
        DependencyConflict = "DEPENDENCY_CONFLICT",
        DuplicateTask = "DUPLICATE_TASK",
        Conflict = "CONFLICT",
        RateLimited = "RATE_LIMITED",
        ExecutionFailed = "EXECUTION_FAILED",
        Unavailable = "UNAVAILABLE",
    }
}

impl Code {
    pub fn status(self) -> StatusCode {
        match self {
            Self::InvalidParams => StatusCode::BAD_REQUEST,
            Self::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
            Self::Unauthenticated => StatusCode::UNAUTHORIZED,
            Self::PermissionDenied => StatusCode::FORBIDDEN,
            Self::NotFound | Self::ProjectNotFound | Self::TaskNotFound | Self::NoTasksAvailable => {
                StatusCode::NOT_FOUND
            }
            Self::LeaseLost
            | Self::InvalidTransition
            | Self::DependencyConflict
            | Self::DuplicateTask
            | Self::Conflict => StatusCode::CONFLICT,
            Self::RateLimited => StatusCode::TOO_MANY_REQUESTS,
            Self::ExecutionFailed => StatusCode::INTERNAL_SERVER_ERROR,
            Self::Unavailable => StatusCode::SERVICE_UNAVAILABLE,
        }
    }

    /// An error whose message names the cause and the way out.
    pub fn because(self, message: impl Into<String>) -> Error {
        Error(Box::new(Failure { code: self, message: message.into(), details: Map::new(), violated: None }))
    }
}

/// Boxed, since every `?` moves one: that keeps results small, and the Worker's code too.
#[derive(Debug, Serialize, Deserialize, JsonSchema, thiserror::Error)]
#[serde(transparent)]
#[error("{}", .0.message)]
#[schemars(description = "")]
pub struct Error(Box<Failure>);

impl Deref for Error {
    type Target = Failure;

    fn deref(&self) -> &Failure {
        &self.0
    }
}

impl DerefMut for Error {
    fn deref_mut(&mut self) -> &mut Failure {
        &mut self.0
    }
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Error")]
pub struct Failure {
    pub code: Code,
    pub message: String,
    #[serde(default)]
    pub details: Map<String, Value>,
    /// The database's words for the constraint or guard that refused a batch.
    #[serde(skip)]
    violated: Option<Box<str>>,
}

/// What every interface sends for a failure.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct ErrorBody {
    pub error: Error,
}

impl Error {
    pub fn invalid(message: impl Into<String>) -> Self {
        Code::InvalidParams.because(message)
    }

    /// A fault of ours. The cause goes to the log, since it may quote stored data.
    pub fn internal(cause: impl std::fmt::Display) -> Self {
        tracing::error!(%cause, "internal error");
        Code::ExecutionFailed.because("The server failed to carry out the call; its log has the cause.")
    }

    pub fn with(mut self, key: &str, detail: impl Serialize) -> Self {
        self.details.insert(key.to_owned(), serde_json::to_value(detail).unwrap_or_default());
        self
    }

    /// Says which part of a larger input was at fault.
    pub fn within(mut self, place: impl std::fmt::Display) -> Self {
        self.message = format!("{place}: {}", self.message);
        self
    }

    /// Whether a constraint, guard or unique column with this name refused the batch.
    pub fn violates(&self, constraint: &str) -> bool {
        self.violated.as_ref().is_some_and(|words| words.contains(constraint))
    }

    /// Whether the world moved between a read and its guarded write, so that trying again can succeed.
    pub fn is_stale(&self) -> bool {
        self.violates("batch_is_stale")
    }
}

/// What to tell a caller whose batch a named constraint refused.
const CONSTRAINTS: &[(&str, &str)] = &[
    ("batch_is_stale", "Other calls kept changing the same data. Try again."),
    ("locks_are_free", "A running task holds a lock that overlaps this task's locks. Wait for it to end."),
    (
        "project_has_room",
        "The project already runs as many tasks as its maxRunning allows. Wait for one to end.",
    ),
    ("review_comes_first", "The task needs a review before it can be completed."),
    (
        "leases.agent",
        "That agentName already holds another task. Report on that one first, or leave agentName out.",
    ),
    ("UNIQUE", "That already exists."),
];

impl From<DbError> for Error {
    fn from(error: DbError) -> Self {
        match error {
            DbError::Refused(words) => {
                let known = CONSTRAINTS.iter().find(|(name, _)| words.contains(name));
                let message =
                    known.map_or("The change would break a rule that the data must keep.", |(_, text)| text);
                let mut error = Code::Conflict.because(message);
                error.violated = Some(words.into());
                error
            }
            DbError::Unavailable(cause) => {
                tracing::warn!(%cause, "database unavailable");
                Code::Unavailable.because("The database is unavailable. Try again shortly.")
            }
            DbError::Failed(cause) => Self::internal(cause),
        }
    }
}

impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Self {
        Self::internal(error)
    }
}

impl IntoResponse for Error {
    fn into_response(self) -> Response {
        let code = self.code;
        let mut response = (code.status(), Json(ErrorBody { error: self })).into_response();
        if code == Code::Unavailable {
            response.headers_mut().insert(header::RETRY_AFTER, HeaderValue::from(1));
        }
        response
    }
}
