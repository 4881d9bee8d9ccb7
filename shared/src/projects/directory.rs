//! Which project a call means.

use const_format::formatcp;
use serde::Deserialize;

use super::Project;
use crate::catalog::{Call, SCOPE};
use crate::macros::row_id;
use crate::{Code, Error, Result, text};

row_id!(pub struct ProjectId);

/// What never changes about a project, and so may be cached.
#[derive(Clone, Debug, Deserialize)]
pub struct ProjectHandle {
    pub id: ProjectId,
    pub uuid: String,
    pub name: String,
}

impl ProjectHandle {
    pub fn is(&self, key: &str) -> bool {
        self.name.eq_ignore_ascii_case(key) || self.uuid.eq_ignore_ascii_case(key)
    }
}

impl From<&Project> for ProjectHandle {
    fn from(project: &Project) -> Self {
        Self { id: project.id, uuid: project.uuid.clone(), name: project.name.clone() }
    }
}

/// SQL for a JSON array of the newest active projects within `scope`, itself SQL for a JSON array or NULL.
pub(crate) fn directory_sql(scope: &str) -> String {
    format!(
        "(SELECT json_group_array(json_object('id', id, 'uuid', uuid, 'name', name)) FROM (
            SELECT id, uuid, name FROM projects
            WHERE NOT closed AND ({scope} IS NULL OR id IN (SELECT value FROM json_each({scope})))
            ORDER BY id DESC LIMIT 200))"
    )
}

impl Call {
    /// The project that an argument names, else the URL's, else the only active one.
    pub(crate) async fn project(&self, argument: Option<&str>) -> Result<ProjectHandle> {
        match self.named_project(argument).await? {
            Some(project) => Ok(project),
            None => match self.directory().await?.as_slice() {
                [only] => Ok(only.clone()),
                choices => Err(no_such_project(None, choices)),
            },
        }
    }

    /// The project that an argument or the URL names, if either does.
    pub(crate) async fn named_project(&self, argument: Option<&str>) -> Result<Option<ProjectHandle>> {
        let Some(key) = argument.or(self.project.as_deref()) else { return Ok(None) };
        if let Some(project) = self.caller.directory.iter().find(|project| project.is(key)) {
            return Ok(Some(project.clone()));
        }
        let find = self.sql(formatcp!(
            "SELECT id, uuid, name FROM projects
             WHERE (name = :key OR uuid = lower(:key)) AND (:scope IS NULL OR id IN {SCOPE})"
        ));
        let [found] = self.read([find.bind(":key", key)]).await?;
        match found.first()? {
            Some(project) => Ok(Some(project)),
            None => Err(no_such_project(Some(key), &self.directory().await?)),
        }
    }

    /// Read afresh, since a guess from a cached list could miss a project that another host just made.
    pub(super) async fn directory(&self) -> Result<Vec<ProjectHandle>> {
        if !self.caller.cached {
            return Ok(self.caller.directory.to_vec());
        }
        let [directory] = self.read([self.sql(format!("SELECT {}", directory_sql(":scope")))]).await?;
        directory.scalar()
    }
}

fn no_such_project(key: Option<&str>, choices: &[ProjectHandle]) -> Error {
    let names: Vec<_> = choices.iter().take(30).map(|project| project.name.as_str()).collect();
    let way_out = match names.as_slice() {
        [] => "There is no active project yet: make one with create_project.".to_owned(),
        names => format!("Give projectId as one of: {}.", text::list(names)),
    };
    let error = match key {
        Some(key) => Code::ProjectNotFound
            .because(format!("There is no project {:?}. {way_out}", text::excerpt(key, 80))),
        None if names.is_empty() => Code::ProjectNotFound.because(way_out),
        None => Error::invalid(format!("There are several projects. {way_out}")),
    };
    error.with("projects", names)
}
