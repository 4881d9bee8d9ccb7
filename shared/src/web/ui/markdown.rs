//! Users' Markdown as HTML in which their markup is only ever text.

use maud::{Markup, PreEscaped, html};
use pulldown_cmark::{Alignment, Event, HeadingLevel, LinkType, Options, Parser, Tag, TagEnd};
use url::Url;

pub fn markdown(text: &str) -> Markup {
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
    let mut links_kept = Vec::new();
    let events = Parser::new_ext(text, options).filter_map(|event| match event {
        // An image becomes a link, so that reading a task tells no other server about it.
        Event::Start(
            Tag::Link { link_type, dest_url, title, id } | Tag::Image { link_type, dest_url, title, id },
        ) => {
            let keep = link_type == LinkType::Email || is_web_address(&dest_url);
            links_kept.push(keep);
            keep.then_some(Event::Start(Tag::Link { link_type, dest_url, title, id }))
        }
        Event::End(TagEnd::Link | TagEnd::Image) => links_kept.pop()?.then_some(Event::End(TagEnd::Link)),
        other => Some(tame(other)),
    });
    let mut rendered = String::new();
    pulldown_cmark::html::push_html(&mut rendered, events);
    html! { .prose { (PreEscaped(rendered)) } }
}

pub fn is_web_address(text: &str) -> bool {
    Url::parse(text).is_ok_and(|url| matches!(url.scheme(), "http" | "https" | "mailto"))
}

fn tame(event: Event<'_>) -> Event<'_> {
    match event {
        Event::Html(markup) | Event::InlineHtml(markup) => Event::Text(markup),
        Event::Start(Tag::HtmlBlock) => Event::Start(Tag::Paragraph),
        Event::End(TagEnd::HtmlBlock) => Event::End(TagEnd::Paragraph),
        Event::SoftBreak => Event::HardBreak,
        Event::TaskListMarker(done) => Event::Text(if done { "☑ " } else { "☐ " }.into()),
        Event::Start(Tag::Heading { level, id, classes, attrs }) => {
            Event::Start(Tag::Heading { level: below_the_page(level), id, classes, attrs })
        }
        Event::End(TagEnd::Heading(level)) => Event::End(TagEnd::Heading(below_the_page(level))),
        // Alignment is written as an inline style, which the content security policy refuses.
        Event::Start(Tag::Table(columns)) => Event::Start(Tag::Table(vec![Alignment::None; columns.len()])),
        other => other,
    }
}

fn below_the_page(level: HeadingLevel) -> HeadingLevel {
    level.max(HeadingLevel::H3)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const PIECES: &[&str] = &[
        "<script>",
        "<img src=x onerror=y>",
        "<div>",
        "<!--",
        "[a](",
        "![a](",
        "javascript:x",
        "JaVa&#115;cript:x",
        "data:text/html,x",
        "https://example.com",
        "\"",
        ")",
        "<",
        ">",
        "\n",
        "\n\n",
        "```",
        "# ",
        "[a]: ",
        "[a]",
        "|a|\n|:-:|\n",
        "- [x] ",
        " ",
    ];
    const TAGS: &str =
        "div p br hr a em strong del code pre blockquote ul ol li h3 h4 h5 h6 table thead tbody tr th td";

    #[test]
    fn markdown_is_formatted_and_markup_is_shown() {
        assert_eq!(
            markdown("**Read** [this](https://example.com), not <b>[that](javascript:x)").0,
            "<div class=\"prose\"><p><strong>Read</strong> <a href=\"https://example.com\">this</a>, not &lt;b&gt;that</p>\n</div>"
        );
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn only_plain_tags_and_web_links_come_out(
            pieces in prop::collection::vec(prop::sample::select(PIECES), 0..24),
        ) {
            for tag in markdown(&pieces.concat()).0.split('<').skip(1) {
                let tag = tag.split('>').next().unwrap();
                let name = tag.trim_start_matches('/').split(' ').next().unwrap();
                prop_assert!(TAGS.split(' ').any(|plain| plain == name), "{tag}");
                prop_assert!(!tag.starts_with("a ") || tag.starts_with("a href=\"https://"), "{tag}");
            }
        }
    }
}
