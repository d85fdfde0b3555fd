//! Boards, tools and builds, with real tools where they are quick and fakes where they must fail.

mod boards;
mod builds;
mod engines;
mod fakes;
mod link;
mod relay;
mod setup;
mod shell;

#[track_caller]
fn assert_mentions(text: impl ToString, parts: &[&str]) {
    let text = text.to_string();
    for part in parts {
        assert!(text.contains(part), "no {part:?} in:\n{text}");
    }
}
