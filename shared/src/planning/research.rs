//! Research: findings that agents save under a topic, for each other.

use serde_json::Value;

use super::research_notes::Notes;
use super::rules::extend;
use crate::catalog::prelude::*;
use crate::catalog::schema;
use crate::limits;
use crate::macros::word_enum;
use crate::projects::{ProjectHandle, ProjectId};
use crate::tasks::{Task, TaskKey, search};

word_enum! {
    enum Depth { Shallow = "shallow", Medium = "medium", Deep = "deep" }
}

/// Read what is known on a topic, and add your own findings. The server does no research itself.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(transform = schema::opaque("findings"), transform = schema::opaque("recommendations"), transform = schema::opaque("resources"))]
pub struct ResearchMode {
    #[schemars(length(min = 1, max = 300))]
    topic: String,
    project_id: Option<String>,
    #[schemars(extend("x-rare" = true))]
    depth: Option<Depth>,
    #[serde(flatten)]
    notes: Notes,
    /// Link it to this task's brief
    task_id: Option<TaskKey>,
    /// Cut nothing short, however long the reply
    #[serde(default)]
    #[schemars(extend("x-rare" = true))]
    full: bool,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
pub struct Research {
    topic: String,
    timestamp: Option<Timestamp>,
    #[serde(flatten)]
    notes: Notes,
    /// Other topics with words in common.
    related: Option<Vec<String>>,
    guidance: Option<&'static str>,
    cut: Option<Vec<String>>,
}

#[derive(Default, Deserialize)]
struct Stored {
    version: i64,
    updated_at: Option<Timestamp>,
    notes: Notes,
}

const ROW: &str = "(SELECT id FROM research WHERE project = :project AND topic = :topic)";

const SAVE: [&str; 4] = [
    formatcp!("INSERT INTO stale SELECT 1 FROM research WHERE id = {ROW} AND version <> :version"),
    "INSERT INTO research (project, topic, updated_by, updated_at, notes) VALUES (:project, :topic, :actor, :now, :notes)
     ON CONFLICT DO UPDATE SET version = version + 1, updated_by = :actor, updated_at = :now, notes = :notes",
    formatcp!("INSERT OR REPLACE INTO research_search (rowid, text) VALUES ({ROW}, :text)"),
    formatcp!("INSERT OR IGNORE INTO research_links SELECT :task, {ROW} WHERE :task IS NOT NULL"),
];

impl Operation for ResearchMode {
    const SPEC: Spec = Spec::new("research_mode", Effect::Advance, Role::Member, (Method::POST, "/research"))
        .listed(&[Main, Shrimp]);
    type Output = Research;

    async fn run(&self, call: &Call) -> Result<Research> {
        let topic = self.topic.trim();
        if topic.is_empty() {
            return Err(Error::invalid("topic: it is blank."));
        }
        let (task, project) = match &self.task_id {
            Some(key) => Task::load(call, key, self.project_id.as_deref())
                .await
                .map(|(task, project)| (Some(task), ProjectHandle::from(&project)))?,
            None => (None, call.project_to_write(self.project_id.as_deref()).await?),
        };
        let params = call.sql(formatcp!("SELECT version, updated_at, notes FROM research WHERE id = {ROW}"));
        let params = params.bind(":project", project.id).bind(":topic", topic);
        let related = params.with_sql(
            "SELECT r.topic FROM research_search(:words) s CROSS JOIN research r ON r.id = s.rowid
             WHERE +r.project = :project AND r.topic <> :topic ORDER BY s.rank LIMIT 5",
        );
        let [stored, related] =
            call.read([params.clone(), related.bind(":words", search::any_word(topic))]).await?;
        let mut stored: Stored = stored.first()?.unwrap_or_default();

        let is_reading = self.notes == Notes::default();
        if !is_reading || task.is_some() {
            stored =
                self.save(call, project.id, params.bind(":task", task.map(|task| task.id)), stored).await?;
        }
        let cut = if self.full { None } else { stored.notes.fit() };
        Ok(Research {
            topic: topic.to_owned(),
            timestamp: stored.updated_at,
            notes: stored.notes,
            related: Some(related.column()?).filter(|related: &Vec<_>| !related.is_empty()),
            guidance: is_reading.then(|| guidance(self.depth.unwrap_or(Depth::Medium))),
            cut,
        })
    }
}

impl ResearchMode {
    async fn save(
        &self,
        call: &Call,
        project: ProjectId,
        params: Statement,
        stored: Stored,
    ) -> Result<Stored> {
        let mut notes = serde_json::to_value(&stored.notes)?;
        extend(&mut notes, serde_json::to_value(&self.notes)?);
        if notes.to_string().len() > limits::TEXT_BYTES {
            return Err(Code::TooLarge.because(format!(
                "A topic may hold {} KiB. Start a narrower one.",
                limits::TEXT_BYTES >> 10
            )));
        }
        let mut text = self.topic.clone();
        collect_text(&notes, &mut text);
        let params = params
            .bind(":version", stored.version)
            .bind_json(":notes", &notes)
            .bind(":text", search::indexable(text));
        let event =
            NewEvent::new(EventKind::ResearchSaved).with("topic", &self.topic).log(call, Some(project));
        call.commit(SAVE.map(|text| params.with_sql(text)).into_iter().chain([event]).collect()).await?;
        Ok(Stored { notes: serde_json::from_value(notes)?, updated_at: Some(call.now()), ..stored })
    }
}

pub(crate) fn collect_text(value: &Value, text: &mut String) {
    match value {
        Value::String(words) => text.extend(["\n", words]),
        Value::Array(items) => items.iter().for_each(|item| collect_text(item, text)),
        Value::Object(fields) => fields.values().for_each(|field| collect_text(field, text)),
        _ => {}
    }
}

fn guidance(depth: Depth) -> &'static str {
    macro_rules! then_save {
        ($effort:literal) => {
            concat!($effort, " Then call research_mode again with findings, recommendations and resources: the server finds nothing itself.")
        };
    }
    match depth {
        Depth::Shallow => then_save!("Find the one authoritative source, and read it."),
        Depth::Medium => then_save!("Compare the main options against their own documentation."),
        Depth::Deep => {
            then_save!("Compare the options against their documentation and source, and try the likeliest.")
        }
    }
}
