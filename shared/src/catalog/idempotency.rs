//! `requestId`: a creating call's answer commits with its change, and a repeat gets that answer.

use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::schema::REQUEST_ID;
use super::{Arguments, Call};
use crate::db::{Statement, sql};
use crate::{Code, Result, Timestamp};

const KEPT_FOR: Duration = Duration::from_secs(24 * 60 * 60);

pub(super) struct Request {
    id: String,
    digest: String,
}

impl Request {
    pub(super) fn take(call: &Call, operation: &str, arguments: &mut Arguments) -> Option<Self> {
        let Value::String(id) = arguments.shift_remove(REQUEST_ID)? else { return None };
        let mut canonical = Value::Object(arguments.clone());
        canonical.sort_all_objects();
        let asked = json!([operation, call.project, call.caller.scope, canonical]).to_string();
        Some(Self { id, digest: STANDARD_NO_PAD.encode(Sha256::digest(asked)) })
    }

    pub(super) async fn first_answer(&self, call: &Call) -> Result<Option<Box<RawValue>>> {
        #[derive(Deserialize)]
        struct Record {
            digest: String,
            answer: String,
        }
        let find = sql("SELECT digest, answer FROM requests
                        WHERE actor = :actor AND request_id = :request_id AND created_at > :cutoff");
        let [found] = call.read([self.bind(call, find)]).await?;
        match found.first::<Record>()? {
            Some(record) if record.digest == self.digest => Ok(Some(RawValue::from_string(record.answer)?)),
            Some(_) => Err(Code::Conflict.because(format!(
                "The requestId {:?} was used for a call with other arguments. Use a new one.",
                self.id
            ))),
            None => Ok(None),
        }
    }

    fn bind(&self, call: &Call, statement: Statement) -> Statement {
        let now = call.now();
        (statement
            .bind(":actor", call.caller.actor)
            .bind(":request_id", &self.id)
            .bind(":digest", &self.digest))
        .bind(":now", now)
        .bind(":cutoff", now - KEPT_FOR)
    }
}

impl Call {
    /// Commits a creating operation. `answer` is a query for one JSON text, run after the statements, since
    /// answers hold numbers that only the write itself allots. It is stored, so it must hold no secret.
    pub(crate) async fn create<T: DeserializeOwned>(
        &self,
        mut statements: Vec<Statement>,
        answer: Statement,
    ) -> Result<T> {
        match &self.request {
            None => statements.push(answer),
            Some(request) => {
                let forget = sql("DELETE FROM requests
                                  WHERE actor = :actor AND request_id = :request_id AND created_at <= :cutoff");
                let record = answer.with_sql(format!(
                    // Patching drops the nulls, as serialising the first answer does.
                    "INSERT INTO requests VALUES (:actor, :request_id, :digest, :now, json_patch('{{}}', ({}))) RETURNING answer",
                    answer.sql
                ));
                statements.extend([forget, record].map(|statement| request.bind(self, statement)));
            }
        }
        let answer: String = self.commit(statements).await?.pop().unwrap_or_default().scalar()?;
        Ok(serde_json::from_str(&answer)?)
    }

    /// [`Self::create`] for an answer that is known before the write.
    pub(crate) async fn create_known<T: Serialize>(
        &self,
        statements: Vec<Statement>,
        answer: T,
    ) -> Result<T> {
        let _: serde::de::IgnoredAny =
            self.create(statements, sql("SELECT :answer").bind_json(":answer", &answer)).await?;
        Ok(answer)
    }
}

pub(crate) fn prune_requests(now: Timestamp) -> Statement {
    sql("DELETE FROM requests WHERE created_at <= :cutoff").bind(":cutoff", now - KEPT_FOR)
}
