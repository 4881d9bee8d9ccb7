//! The lines that a scenario prints.

use std::fmt::Display;
use std::time::Duration;

pub fn figure(label: impl Display, value: impl Display) {
    println!("  {:<58}{value}", label.to_string());
}

pub fn at_least(label: impl Display, value: f64, target: f64, unit: &str) {
    judge(label, format!("{value:.2}{unit}"), value >= target, format!("at least {target}{unit}"));
}

pub fn at_most(label: impl Display, value: f64, target: f64, unit: &str) {
    judge(label, format!("{value:.2}{unit}"), value <= target, format!("at most {target}{unit}"));
}

pub fn within_ms(label: impl Display, time: Duration, target: f64) {
    at_most(label, time.as_secs_f64() * 1000.0, target, " ms");
}

fn judge(label: impl Display, value: String, met: bool, target: String) {
    figure(label, format!("{value:<16}{} {target}", if met { "meets" } else { "MISSES" }));
}
