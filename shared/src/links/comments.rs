//! Comments.

use crate::access::ActorId;
use crate::catalog::prelude::*;
use crate::tasks::{REF, TASK, Task, TaskId, TaskKey, log_for_task};
use crate::text;

/// How much of a comment its event quotes.
const QUOTED: usize = 500;

#[skip_serializing_none]
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Comment {
    pub id: i64,
    /// Its task's ref.
    pub task: String,
    pub author: Option<String>,
    pub agent_name: Option<String>,
    /// It says why a verification failed.
    pub feedback: Option<bool>,
    /// Left out of a write's reply.
    pub body: Option<String>,
    pub created_at: Timestamp,
    pub edited_at: Option<Timestamp>,
}

/// Selects [`Comment`]s from `c`, whose task is `t`.
pub(crate) const SELECT_COMMENTS: &str = formatcp!(
    "SELECT c.id, {REF} AS task, (SELECT name FROM actors WHERE id = c.author) AS author, c.agent AS agentName,
       nullif(c.kind = 'feedback', 0) AS feedback, c.body, c.created_at AS createdAt, c.edited_at AS editedAt
     FROM comments c CROSS JOIN tasks t ON t.id = c.task"
);

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct CommentReply {
    pub comment: Comment,
}

pub(crate) struct NewComment<'a> {
    body: &'a str,
    kind: &'static str,
}

const INSERT: &str = "
    INSERT INTO comments (task, kind, author, agent, created_at, body)
    SELECT id, :comment_kind, :actor, iif(worker = :actor AND kind = 'running', agent, NULL), :now, :body FROM tasks WHERE id = :task";

impl<'a> NewComment<'a> {
    pub fn new(body: &'a str) -> Self {
        Self { body, kind: "comment" }
    }

    pub fn feedback(body: &'a str) -> Self {
        Self { body, kind: "feedback" }
    }

    pub fn insert(&self, call: &Call, task: TaskId) -> [Statement; 3] {
        let event = NewEvent::new(EventKind::CommentAdded).with("body", text::excerpt(self.body, QUOTED));
        let [renew, log] = log_for_task(call, task, &event);
        [renew, log, self.bind(call.sql(INSERT), task)]
    }

    /// Inserts it unless the caller has said the same on this task already.
    pub async fn save_once(&self, call: &Call, task: TaskId) -> Result<()> {
        let guard = call.sql("INSERT INTO stale SELECT 1 FROM comments WHERE task = :task AND author = :actor AND body = :body");
        match call.commit([self.bind(guard, task)].into_iter().chain(self.insert(call, task)).collect()).await
        {
            Err(error) if !error.is_stale() => Err(error),
            _ => Ok(()),
        }
    }

    fn bind(&self, statement: Statement, task: TaskId) -> Statement {
        statement.bind(":task", task).bind(":comment_kind", self.kind).bind(":body", self.body)
    }
}

/// Comment on a task.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct AddComment {
    task_id: TaskKey,
    #[schemars(extend("x-rare" = true))]
    project_id: Option<String>,
    #[schemars(length(min = 1))]
    body: String,
}

impl Operation for AddComment {
    const SPEC: Spec =
        Spec::new("add_comment", Effect::Create, Role::Worker, (Method::POST, "/tasks/{taskId}/comments"))
            .listed(&[Main, Worker]);
    type Output = CommentReply;

    async fn run(&self, call: &Call) -> Result<CommentReply> {
        let (task, _) = Task::load(call, &self.task_id, self.project_id.as_deref()).await?;
        let answer = call.sql(
            "SELECT json_object('comment', json_object('id', max(id), 'task', :ref, 'createdAt', :written)) FROM comments WHERE task = :task",
        );
        let answer = answer
            .bind(":task", task.id)
            .bind(":ref", task.reference)
            .bind(":written", call.now().to_string());
        call.create(NewComment::new(&self.body).insert(call, task.id).into(), answer).await
    }
}

/// Edit your own comment; an admin can edit any. The old text stays in the audit.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct UpdateComment {
    comment_id: i64,
    #[schemars(length(min = 1))]
    body: String,
}

impl Operation for UpdateComment {
    const SPEC: Spec =
        Spec::new("update_comment", Effect::Destroy, Role::Worker, (Method::PATCH, "/comments/{commentId}"));
    type Output = CommentReply;

    async fn run(&self, call: &Call) -> Result<CommentReply> {
        #[derive(Deserialize)]
        struct Origin {
            task: TaskId,
            author: Option<ActorId>,
        }
        let queries = [
            formatcp!("{SELECT_COMMENTS} WHERE c.id = :comment AND (:scope IS NULL OR t.project IN {SCOPE})"),
            "SELECT task, author FROM comments WHERE id = :comment",
        ];
        let [found, origin] =
            call.read(queries.map(|text| call.sql(text).bind(":comment", self.comment_id))).await?;
        let missing =
            || Code::NotFound.because(format!("There is no comment {}. See list_comments.", self.comment_id));
        let (old, origin): (Comment, Origin) = (found.first()?.ok_or_else(missing)?, origin.one()?);
        if origin.author != Some(call.caller.actor) {
            call.caller.require(Role::Admin, "Editing another's comment")?;
        }

        let [guard, update] = [
            "INSERT INTO stale SELECT 1 FROM comments WHERE id = :comment AND body <> :old",
            "UPDATE comments SET body = :body, edited_at = :now WHERE id = :comment",
        ]
        .map(|text| {
            call.sql(text).bind(":comment", old.id).bind(":old", &old.body).bind(":body", &self.body)
        });
        let [before, after] =
            [old.body.as_ref(), Some(&self.body)].map(|body| serde_json::json!({ "body": body }));
        let event =
            NewEvent::new(EventKind::CommentEdited).with("commentId", old.id).changes(&before, &after);
        let [renew, log] = log_for_task(call, origin.task, &event);
        call.write([guard, update, renew, log]).await?;
        Ok(CommentReply { comment: Comment { body: None, edited_at: Some(call.now()), ..old } })
    }
}

/// A task's comments, oldest first.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ListComments {
    task_id: TaskKey,
    project_id: Option<String>,
    #[serde(flatten)]
    page: Page,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CommentList {
    pub comments: Vec<Comment>,
    pub next_cursor: Option<String>,
}

impl Operation for ListComments {
    const SPEC: Spec =
        Spec::new("list_comments", Effect::Read, Role::ReadOnly, (Method::GET, "/tasks/{taskId}/comments"));
    type Output = CommentList;

    async fn run(&self, call: &Call) -> Result<CommentList> {
        let list = call.sql(formatcp!(
            "{SELECT_COMMENTS} WHERE c.task = {TASK} AND c.id > coalesce(:after, 0) ORDER BY c.id LIMIT :limit OFFSET :offset"
        ));
        let [rows] = self.task_id.read(call, self.project_id.as_deref(), [self.page.bind(list)?]).await?;
        let mut comments: Vec<Comment> = rows.all()?;
        comments.iter_mut().for_each(|comment| self.page.shorten(&mut comment.body));
        Ok(CommentList { next_cursor: self.page.cursor_after(&rows, &mut comments), comments })
    }
}
