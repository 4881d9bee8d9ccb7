//! Attachments: references to things that live elsewhere. The server never opens one.

use crate::catalog::prelude::*;
use crate::macros::word_enum;
use crate::tasks::{REF, TASK, Task, TaskId, TaskKey, log_for_task};

word_enum! {
    pub enum AttachmentKind { Url = "url", File = "file", GitCommit = "git_commit", GitBranch = "git_branch", GitPr = "git_pr" }
}

#[skip_serializing_none]
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Attachment {
    pub id: i64,
    /// Its task's ref.
    pub task: String,
    #[serde(rename = "type")]
    pub kind: AttachmentKind,
    pub reference: String,
    pub label: Option<String>,
    pub created_by: Option<String>,
    pub created_at: Timestamp,
}

/// Selects [`Attachment`]s from `a`, whose task is `t`.
pub(crate) const SELECT_ATTACHMENTS: &str = formatcp!(
    "SELECT a.id, {REF} AS task, a.kind AS type, a.reference, a.label, a.created_at AS createdAt,
       (SELECT name FROM actors WHERE id = a.created_by) AS createdBy
     FROM attachments a CROSS JOIN tasks t ON t.id = a.task"
);

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct AttachmentReply {
    pub attachment: Attachment,
}

/// Attach a URL, file path, commit, branch or pull request to a task.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct AddAttachment {
    task_id: TaskKey,
    #[schemars(extend("x-rare" = true))]
    project_id: Option<String>,
    #[serde(rename = "type")]
    kind: AttachmentKind,
    #[schemars(length(min = 1, max = 2000))]
    reference: String,
    #[schemars(length(max = 200))]
    label: Option<String>,
}

impl Operation for AddAttachment {
    const SPEC: Spec = Spec::new(
        "add_attachment",
        Effect::Create,
        Role::Member,
        (Method::POST, "/tasks/{taskId}/attachments"),
    );
    type Output = AttachmentReply;

    async fn run(&self, call: &Call) -> Result<AttachmentReply> {
        let (task, _) = Task::load(call, &self.task_id, self.project_id.as_deref()).await?;
        let insert = call
            .sql(
                "INSERT INTO attachments (task, kind, reference, label, created_by, created_at)
                  VALUES (:task, :type, :reference, :label, :actor, :now)",
            )
            .bind(":task", task.id)
            .bind(":type", self.kind)
            .bind(":reference", &self.reference)
            .bind(":label", &self.label);
        let answer = insert.with_sql(
            "SELECT json_object('attachment', json_object('id', last_insert_rowid(), 'task', :ref, 'type', :type,
                                                          'reference', :reference, 'label', :label, 'createdAt', :written))",
        );
        let [renew, log] = log_for_task(
            call,
            task.id,
            &event(EventKind::AttachmentAdded, self.kind, &self.reference, &self.label),
        );
        call.create(
            vec![renew, log, insert],
            answer.bind(":ref", task.reference).bind(":written", call.now().to_string()),
        )
        .await
    }
}

/// Remove an attachment.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RemoveAttachment {
    attachment_id: i64,
}

#[derive(Serialize, JsonSchema)]
pub struct AttachmentRemoved {
    deleted: bool,
    attachment: Attachment,
}

impl Operation for RemoveAttachment {
    const SPEC: Spec = Spec::new(
        "remove_attachment",
        Effect::Destroy,
        Role::Member,
        (Method::DELETE, "/attachments/{attachmentId}"),
    );
    type Output = AttachmentRemoved;

    async fn run(&self, call: &Call) -> Result<AttachmentRemoved> {
        let [find, owner, guard, delete] = [
            formatcp!(
                "{SELECT_ATTACHMENTS} WHERE a.id = :attachment AND (:scope IS NULL OR t.project IN {SCOPE})"
            ),
            "SELECT task FROM attachments WHERE id = :attachment",
            "INSERT INTO stale SELECT 1 WHERE NOT EXISTS (SELECT 1 FROM attachments WHERE id = :attachment)",
            "DELETE FROM attachments WHERE id = :attachment",
        ]
        .map(|text| call.sql(text).bind(":attachment", self.attachment_id));
        let [found, owner] = call.read([find, owner]).await?;
        let missing = || {
            Code::NotFound
                .because(format!("There is no attachment {}. See list_attachments.", self.attachment_id))
        };
        let attachment: Attachment = found.first()?.ok_or_else(missing)?;
        let event =
            event(EventKind::AttachmentRemoved, attachment.kind, &attachment.reference, &attachment.label);
        let [renew, log] = log_for_task(call, owner.scalar::<TaskId>()?, &event);
        call.write([guard, delete, renew, log]).await?;
        Ok(AttachmentRemoved { deleted: true, attachment })
    }
}

fn event(kind: EventKind, attached: AttachmentKind, reference: &str, label: &Option<String>) -> NewEvent {
    NewEvent::new(kind).with("type", attached).with("reference", reference).with("label", label)
}

/// A task's attachments.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ListAttachments {
    task_id: TaskKey,
    project_id: Option<String>,
    #[serde(flatten)]
    page: Page,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct AttachmentList {
    pub attachments: Vec<Attachment>,
    pub next_cursor: Option<String>,
}

impl Operation for ListAttachments {
    const SPEC: Spec = Spec::new(
        "list_attachments",
        Effect::Read,
        Role::ReadOnly,
        (Method::GET, "/tasks/{taskId}/attachments"),
    );
    type Output = AttachmentList;

    async fn run(&self, call: &Call) -> Result<AttachmentList> {
        let list = call.sql(formatcp!(
            "{SELECT_ATTACHMENTS} WHERE a.task = {TASK} AND a.id > coalesce(:after, 0) ORDER BY a.id LIMIT :limit OFFSET :offset"
        ));
        let [rows] = self.task_id.read(call, self.project_id.as_deref(), [self.page.bind(list)?]).await?;
        let (attachments, next_cursor) = self.page.of(&rows)?;
        Ok(AttachmentList { attachments, next_cursor })
    }
}
