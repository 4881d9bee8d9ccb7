use url::Url;

use super::signature::Secret;
use super::webhook::{self, OneWebhook, WebhookId};
use crate::catalog::prelude::*;
use crate::macros::word_enum;

/// Change the fields given of a webhook. While it is not active, its events wait.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct UpdateWebhook {
    id: WebhookId,
    #[schemars(length(max = 2000))]
    url: Option<String>,
    #[schemars(length(max = 100))]
    events: Option<Vec<EventKind>>,
    #[schemars(length(max = 200))]
    secret: Option<String>,
    project_id: Option<String>,
    active: Option<bool>,
    /// Filters to remove
    #[serde(default)]
    clear: Vec<WebhookFilter>,
}

word_enum! {
    enum WebhookFilter { Events = "events", Project = "projectId" }
}

impl Operation for UpdateWebhook {
    const SPEC: Spec = webhook::spec("update_webhook", Effect::Destroy, (Method::PUT, "/webhooks/{id}"));
    type Output = OneWebhook;

    async fn run(&self, call: &Call) -> Result<OneWebhook> {
        let url = self.url.as_deref().map(|url| webhook::receiver(url, &call.app.settings)).transpose()?;
        let secret = self.secret.as_deref().map(str::parse::<Secret>).transpose()?;
        let project = match &self.project_id {
            Some(key) => Some(call.project(Some(key)).await?),
            None => None,
        };
        let [found] = call.read([self.id.select()]).await?;
        self.id.found(&found)?;
        // Lifting a pause (a lease with no holder) lets a corrected receiver be tried at once.
        let update = call
            .sql(
                "UPDATE webhooks SET url = coalesce(:url, url), secret = coalesce(:secret, secret),
                   events = iif(:any_event, NULL, coalesce(:events, events)),
                   project = iif(:any_project, NULL, coalesce(:project, project)),
                   active = coalesce(:active, active), leased_until = iif(lease IS NULL, 0, leased_until),
                   updated_at = :now
                 WHERE id = :id",
            )
            .bind(":id", self.id)
            .bind(":url", url.as_ref().map(Url::as_str))
            .bind(":secret", secret.as_ref().map(Secret::to_string))
            .bind(":any_event", self.clears(WebhookFilter::Events, self.events.is_some())?)
            .bind_json(":events", &self.events)
            .bind(":any_project", self.clears(WebhookFilter::Project, project.is_some())?)
            .bind(":project", project.map(|project| project.id))
            .bind(":active", self.active);
        let event = NewEvent::new(EventKind::WebhookUpdated)
            .with("webhook", self.id)
            .with("host", url.as_ref().and_then(Url::host_str))
            .with("newSecret", secret.map(|_| true))
            .with("active", self.active);
        let [_, _, updated] = call.write([update, event.log(call, None), self.id.select()]).await?;
        call.app.webhooks.expect_work(call.now());
        Ok(OneWebhook { webhook: self.id.found(&updated)? })
    }
}

impl UpdateWebhook {
    fn clears(&self, filter: WebhookFilter, given: bool) -> Result<bool> {
        match self.clear.contains(&filter) {
            true if given => Err(Error::invalid(format!("{filter} is both given and cleared. Choose one."))),
            cleared => Ok(cleared),
        }
    }
}
