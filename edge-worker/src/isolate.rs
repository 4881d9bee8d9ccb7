//! The application, built once and kept for the requests that an isolate goes on to serve.

use std::cell::RefCell;
use std::collections::HashMap;

use axum::Router;
use taskyard_core::access::ADMIN_KEY;
use taskyard_core::settings::{self, DATABASE_URL, Setting};
use taskyard_core::{App, Code, Error, Result, Settings};
use worker::Env;
use worker::js_sys::{JSON, Reflect};

use crate::{logging, ports};

type Variables = HashMap<&'static str, String>;

thread_local! {
    static BUILT: RefCell<Option<(Variables, (App, Router))>> = const { RefCell::new(None) };
}

pub fn application(env: &Env) -> Result<(App, Router)> {
    let variables = settings::all().filter_map(|it| Some((it.name, variable(env, it.name)?))).collect();
    BUILT.with_borrow_mut(|built| match built {
        // Cloudflare may keep an isolate when only its secrets change, and a replaced key must stop working.
        Some((known, application)) if *known == variables => Ok(application.clone()),
        _ => {
            let application = build(&variables).inspect_err(|error| worker::console_error!("{error}"))?;
            Ok(built.insert((variables, application)).1.clone())
        }
    })
}

fn build(variables: &Variables) -> Result<(App, Router)> {
    let settings = Settings::read(&|name| variables.get(name).cloned())
        .map_err(|error| Code::Unavailable.because(error.to_string()))?;
    let database = settings.database.clone().ok_or_else(|| missing(&DATABASE_URL))?;
    settings.access.admin_key.as_ref().ok_or_else(|| missing(&ADMIN_KEY))?;
    logging::start(settings.log_level);
    let app = App::new(ports::open(database), settings);
    Ok((app.clone(), app.router()))
}

fn missing(setting: &Setting) -> Error {
    let Setting { name, help, .. } = setting;
    Code::Unavailable.because(format!("{name} is not set. {help}. Set it with `wrangler secret put {name}`."))
}

/// `wrangler.toml` can give a variable as a number or a boolean too.
fn variable(env: &Env, name: &str) -> Option<String> {
    let value = Reflect::get(env, &name.into()).ok().filter(|value| !value.is_null_or_undefined())?;
    value.as_string().or_else(|| JSON::stringify(&value).ok()?.as_string())
}
