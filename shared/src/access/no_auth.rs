//! `--no-auth`: whoever is on this machine is the admin.

use std::net::IpAddr;

use http::request::Parts;

use super::authenticate::is_mcp;
use super::bootstrap::ADMIN;
use super::lookup::{self, Bearer, Proof, remembered};
use super::settings::NO_AUTH;
use crate::db::sql;
use crate::settings::bad;
use crate::{App, Code, PeerAddress, Result, Settings, net};

/// Who calls over MCP, so that agents' work is still told from the person's.
const AGENT: &str = "admin/local";

/// Refuses to serve without authentication on any address but loopback.
pub fn check_listener(settings: &Settings, address: IpAddr) -> Result<()> {
    if settings.access.no_auth && !address.to_canonical().is_loopback() {
        return Err(bad(&NO_AUTH, format!("it needs a loopback address to listen on, not {address}")));
    }
    Ok(())
}

pub(super) async fn prepare(app: &App) -> Result<()> {
    let public_host = app.settings.public_url.as_ref().and_then(|url| url.host());
    if let Some(host) = public_host.filter(|host| !net::is_loopback(host)) {
        return Err(bad(&NO_AUTH, format!("it is for loopback only, and the public URL is at {host}")));
    }
    let agent = sql("INSERT OR IGNORE INTO actors (name, kind, role, owner, created_at)
                     SELECT :agent, 'ai_agent', 'admin', id, :now FROM actors WHERE name = :admin");
    app.write([agent.bind(":agent", AGENT).bind(":admin", ADMIN).bind(":now", app.now())]).await?;
    Ok(())
}

pub(super) async fn local_bearer(app: &App, request: &Parts) -> Result<Bearer> {
    if !is_local(request) {
        return Err(Code::Unauthenticated.because("Only this machine may call without a key."));
    }
    let name = if is_mcp(request) { AGENT } else { ADMIN };
    let read = || async {
        let found =
            lookup::by_actor(app, sql("SELECT id FROM actors WHERE name = :name").bind(":name", name));
        found.await?.ok_or_else(|| Code::Unauthenticated.because(format!("The actor {name} is deactivated.")))
    };
    let mut bearer = remembered(app, Proof::Local(name), read).await?;
    // Only browsers send this header. Nothing stops a local program from posing as one.
    bearer.caller.in_person = name == ADMIN && request.headers.contains_key("sec-fetch-site");
    Ok(bearer)
}

/// A tunnel or a proxy connects from loopback too, but says whom it forwards for.
fn is_local(request: &Parts) -> bool {
    let forwarded = ["forwarded", "x-forwarded-for"].iter().any(|name| request.headers.contains_key(*name));
    let peer = request.extensions.get::<PeerAddress>();
    !forwarded && peer.is_some_and(|peer| peer.0.to_canonical().is_loopback())
}
