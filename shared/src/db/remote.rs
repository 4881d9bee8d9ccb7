//! A libSQL server or Turso database: each batch is one Hrana pipeline request.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use http::header::{AUTHORIZATION, CONTENT_TYPE};
use libsql_hrana::proto;

use super::{Batch, DbError, Mode, Rows, Statement, Value};
use crate::ports::{Database, Http, HttpRules};
use crate::settings::DatabaseSettings;

const RULES: HttpRules =
    HttpRules { timeout: Duration::from_secs(20), max_response_bytes: 64 * 1024 * 1024, public_only: false };

pub struct RemoteDatabase {
    settings: DatabaseSettings,
    http: Arc<dyn Http>,
}

impl RemoteDatabase {
    pub fn new(settings: DatabaseSettings, http: Arc<dyn Http>) -> Self {
        Self { settings, http }
    }

    async fn send(&self, pipeline: &proto::PipelineReqBody) -> Result<proto::PipelineRespBody, DbError> {
        let url = format!("{}/v3/pipeline", self.settings.url.as_str().trim_end_matches('/'));
        let mut request = http::Request::post(url).header(CONTENT_TYPE, "application/json");
        if let Some(token) = &self.settings.token {
            request = request.header(AUTHORIZATION, format!("Bearer {token}"));
        }
        let request = request.body(serde_json::to_vec(pipeline).map_err(failed)?.into()).map_err(failed)?;
        let response = self.http.send(request, RULES).await.map_err(unavailable)?;
        if !response.status().is_success() {
            let body = String::from_utf8_lossy(response.body());
            return Err(unavailable(format_args!("the database answered {}: {body}", response.status())));
        }
        serde_json::from_slice(response.body()).map_err(unavailable)
    }
}

#[async_trait]
impl Database for RemoteDatabase {
    async fn run(&self, batch: Batch) -> Result<Vec<Rows>, DbError> {
        let requests = vec![
            proto::StreamRequest::Batch(proto::BatchStreamReq { batch: transaction(&batch) }),
            proto::StreamRequest::Close(proto::CloseStreamReq {}),
        ];
        let response = self.send(&proto::PipelineReqBody { baton: None, requests }).await?;
        let result = match response.results.into_iter().next() {
            Some(proto::StreamResult::Ok { response: proto::StreamResponse::Batch(batch) }) => batch.result,
            Some(proto::StreamResult::Error { error }) => return Err(classify(error)),
            _ => return Err(unavailable("the database's answer holds no batch result")),
        };
        if let Some(error) = result.step_errors.into_iter().flatten().next() {
            return Err(classify(error));
        }
        let after_begin = result.step_results.into_iter().skip(1);
        Ok(after_begin.take(batch.statements.len()).flatten().map(decode).collect())
    }
}

fn transaction(batch: &Batch) -> proto::Batch {
    let mut transaction = proto::Batch::transactional(batch.statements.iter().map(encode));
    if let (Mode::Write, Some(begin)) = (batch.mode, transaction.steps.first_mut()) {
        // A deferred transaction that reads first fails, instead of waiting, when another writer got ahead.
        begin.stmt = proto::Stmt::new("BEGIN IMMEDIATE", false);
    }
    transaction
}

fn encode(statement: &Statement) -> proto::Stmt {
    let mut encoded = proto::Stmt::new(statement.sql.as_ref(), true);
    for (name, value) in statement.used_params() {
        let value = match value {
            Value::Null => proto::Value::Null,
            Value::Integer(value) => proto::Value::Integer { value: *value },
            Value::Real(value) => proto::Value::Float { value: *value },
            Value::Text(text) => proto::Value::Text { value: text.as_str().into() },
        };
        encoded.bind_named(name.to_owned(), value);
    }
    encoded
}

fn decode(result: proto::StmtResult) -> Rows {
    let value = |value| match value {
        proto::Value::Integer { value } => Value::Integer(value),
        proto::Value::Float { value } => Value::Real(value),
        proto::Value::Text { value } => Value::Text(value.to_string()),
        // The schema has no blob columns.
        proto::Value::None | proto::Value::Null | proto::Value::Blob { .. } => Value::Null,
    };
    Rows {
        columns: result.cols.into_iter().map(|column| column.name.unwrap_or_default()).collect(),
        rows: result.rows.into_iter().map(|row| row.values.into_iter().map(value).collect()).collect(),
    }
}

fn classify(proto::Error { code, message }: proto::Error) -> DbError {
    const OUR_FAULT: &[&str] =
        &["SQL_", "ARGS_", "SQLITE_UNKNOWN", "SQLITE_ERROR", "SQLITE_MISMATCH", "SQLITE_RANGE"];
    if code.starts_with("SQLITE_CONSTRAINT") {
        DbError::Refused(message)
    } else if OUR_FAULT.iter().any(|prefix| code.starts_with(prefix)) {
        DbError::Failed(message)
    } else {
        DbError::Unavailable(format!("{code}: {message}"))
    }
}

fn failed(cause: impl ToString) -> DbError {
    DbError::Failed(cause.to_string())
}

fn unavailable(cause: impl ToString) -> DbError {
    DbError::Unavailable(cause.to_string())
}
