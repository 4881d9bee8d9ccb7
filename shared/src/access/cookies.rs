//! The server's cookies.

use std::time::Duration;

use cookie::SameSite;
use http::request::Parts;
use http::{HeaderName, header};

use crate::Site;
use crate::time::minutes;

pub const SESSION: Cookie = Cookie { name: "taskyard-session", life: minutes(30 * 24 * 60) };
/// Ties an upstream provider's answer to the browser that asked for it.
pub const UPSTREAM: Cookie = Cookie { name: "taskyard-upstream", life: minutes(15) };

pub type SetCookie = (HeaderName, String);

pub struct Cookie {
    name: &'static str,
    pub life: Duration,
}

impl Cookie {
    pub fn read(&self, request: &Parts) -> Option<String> {
        let name = self.name_at(request.extensions.get()?);
        let lines = request.headers.get_all(header::COOKIE).iter();
        // Another application on the host may have set a cookie that is not ASCII.
        let lines = lines.map(|line| String::from_utf8_lossy(line.as_bytes()));
        let mut cookies = lines.flat_map(cookie::Cookie::split_parse).flatten();
        cookies.find(|cookie| cookie.name() == name).map(|cookie| cookie.value().to_owned())
    }

    pub fn set(&self, site: &Site, value: &str) -> SetCookie {
        self.header(site, value, self.life)
    }

    pub fn clear(&self, site: &Site) -> SetCookie {
        self.header(site, "", Duration::ZERO)
    }

    fn header(&self, site: &Site, value: &str, life: Duration) -> SetCookie {
        let cookie = cookie::Cookie::build((self.name_at(site), value))
            .path("/")
            .http_only(true)
            .secure(site.is_https())
            // Strict would drop it when a client sends the browser to the consent page.
            .same_site(SameSite::Lax)
            .max_age(life.try_into().unwrap_or_default());
        (header::SET_COOKIE, cookie.to_string())
    }

    /// The prefix stops a sibling subdomain from planting the cookie.
    fn name_at(&self, site: &Site) -> String {
        format!("{}{}", if site.is_https() { "__Host-" } else { "" }, self.name)
    }
}
