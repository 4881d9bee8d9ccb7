//! Bar charts, one bar for each day.

use maud::{Markup, html};

const HEIGHT: f64 = 100.0;
const STEP: usize = 10;

pub struct Chart<'a> {
    pub title: &'a str,
    /// The status whose colour the bars take.
    pub tone: &'a str,
    pub headline: String,
    pub caption: &'a str,
    pub days: Vec<(String, f64)>,
    pub format: fn(f64) -> String,
}

impl Chart<'_> {
    /// The labels are HTML beside the picture, so that it can stretch to any width without distorting them.
    pub fn draw(&self) -> Markup {
        let top = self.days.iter().map(|(_, value)| *value).fold(0.0, f64::max);
        let described = |(day, value): &(String, f64)| format!("{day}: {}", (self.format)(*value));
        let values: Vec<_> = self.days.iter().filter(|(_, value)| *value > 0.0).map(described).collect();
        html! {
            figure.panel.chart {
                figcaption {
                    h2 { (self.title) }
                    p { strong { (self.headline) } " " span.quiet { (self.caption) } }
                }
                .scale.count { @if top > 0.0 { ((self.format)(top)) } }
                svg class={ "is-" (self.tone) } viewBox={ "0 0 " (self.days.len() * STEP) " " (HEIGHT) }
                    preserveAspectRatio="none"
                    role="img" aria-label={ (self.title) " by day. " (values.join(", ")) } {
                    @for (index, day) in self.days.iter().enumerate().filter(|(_, (_, value))| *value > 0.0) {
                        @let height = (day.1 / top * HEIGHT).ceil();
                        rect x=(index * STEP + 1) y=(HEIGHT - height) width=(STEP - 2) height=(height) {
                            title { (described(day)) }
                        }
                    }
                }
                .row.count {
                    @if let [(first, _), .., (last, _)] = self.days.as_slice() {
                        span { (first) }
                        span.push { (last) }
                    }
                }
            }
        }
    }
}
