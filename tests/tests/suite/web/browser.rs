//! The web app in Chromium. Each script starts from an empty server.

use taskyard_tests::*;

use super::receiver::PRIVATE_ALLOWED;

#[tokio::test]
async fn a_person_steers_agents_from_the_board() {
    Server::start(&[]).script("tests/browser/steering.js").run().await;
}

#[tokio::test]
async fn each_form_makes_its_change() {
    Server::start(PRIVATE_ALLOWED).script("tests/browser/forms.js").run().await;
}

#[tokio::test]
async fn every_page_is_accessible_and_shows_markup_as_text() {
    Server::start(PRIVATE_ALLOWED).script("tests/browser/tour.js").run().await;
}
