//! A webhook, and what its operations share.

use url::Url;

use crate::access::shown::written;
use crate::catalog::prelude::*;
use crate::db::{Rows, sql};
use crate::macros::row_id;
use crate::{Settings, net};

row_id!(pub struct WebhookId);

#[skip_serializing_none]
#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Webhook {
    pub id: WebhookId,
    pub url: String,
    /// Empty means every kind
    pub events: Vec<EventKind>,
    pub project: Option<String>,
    pub active: bool,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
}

#[derive(Deserialize, Serialize, JsonSchema)]
pub struct OneWebhook {
    pub webhook: Webhook,
}

/// The row `w` as JSON, without its secret.
pub(super) const AS_JSON: &str = formatcp!(
    "json_patch(json_object(), json_object(
       'id', w.id, 'url', w.url, 'events', json(coalesce(w.events, '[]')),
       'project', (SELECT name FROM projects WHERE id = w.project),
       'active', json(iif(w.active, 'true', 'false')), 'createdAt', {}, 'updatedAt', {}))",
    written!("w.created_at"),
    written!("w.updated_at")
);

impl WebhookId {
    pub(super) fn select(self) -> Statement {
        sql(formatcp!("SELECT {AS_JSON} FROM webhooks w WHERE id = :id")).bind(":id", self)
    }

    /// The webhook in the rows of [`Self::select`].
    pub(super) fn found(self, rows: &Rows) -> Result<Webhook> {
        let missing = || format!("There is no webhook {self}. list_webhooks shows those that exist.");
        rows.scalar::<Option<_>>()?.ok_or_else(|| Code::NotFound.because(missing()))
    }
}

/// A webhook can carry any event, so only an admin with no project limit handles one.
pub(super) const fn spec(name: &'static str, effect: Effect, route: (Method, &'static str)) -> Spec {
    Spec::new(name, effect, Role::Admin, route).server_wide()
}

/// Refuses what is plainly unusable. Where a name leads is checked at each connection.
pub(super) fn receiver(text: &str, settings: &Settings) -> Result<Url> {
    let url = Url::parse(text.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let mut url = url.ok_or_else(|| Error::invalid("url must start with https:// or http://."))?;
    url.set_fragment(None);
    if !url.username().is_empty() || url.password().is_some() {
        return Err(Error::invalid(
            "url may not hold a user name or password. Verify the signature instead.",
        ));
    }
    if !settings.allow_private_webhooks && !url.host().is_some_and(|host| net::may_be_public(&host)) {
        return Err(Error::invalid(format!("url: {PRIVATE_ADDRESS}")));
    }
    Ok(url)
}

pub(super) const PRIVATE_ADDRESS: &str =
    "The address is private. TASKYARD_ALLOW_PRIVATE_WEBHOOKS=true lets webhooks reach it.";

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_receiver_is_a_public_web_address_unless_private_ones_are_allowed() {
        let strict = Settings::read(&|_| None).unwrap();
        let lenient = Settings { allow_private_webhooks: true, ..strict.clone() };
        for url in ["http://127.0.0.1:9000/", "http://10.0.0.7/", "http://[fd00::1]/", "http://localhost/"] {
            assert!(receiver(url, &strict).unwrap_err().message.contains("private"), "{url}");
            assert!(receiver(url, &lenient).is_ok(), "{url}");
        }
        for url in ["ftp://example.com/", "example.com/hook", "https://ana:secret@example.com/"] {
            assert!(receiver(url, &lenient).is_err(), "{url}");
        }
        assert!(receiver("https://example.com/hook", &strict).is_ok());
    }
}
