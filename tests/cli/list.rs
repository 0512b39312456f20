use crate::run_fixture;

#[test]
fn shows_prompts_and_arguments_as_plain_text() {
    let listing = run_fixture(&["list"]).stdout;
    let echo = "echo  Repeat a text.\n    text   required  What to repeat.\n    times  optional  How often. Default: 1.\n";
    assert!(listing.contains(echo), "{listing}");
    assert!(
        listing.contains(r"Show a \u{1b}[31mpicture\u{9b}."),
        "{listing}"
    );
}

#[test]
fn json_has_every_page_and_no_control_characters() {
    let output = crate::run_command(
        crate::build_command(&["list", "--json"]).env("FIXTURE_ADAPTED", "1"),
        b"",
    );
    assert!(!output.stdout.trim_end().contains(char::is_control));
    let prompts = &output.parse_json()["prompts"];
    assert_eq!(prompts[2]["description"], "Show a \u{1b}[31mpicture\u{9b}.");
    assert_eq!(prompts[4]["name"], "use_tone");
}
