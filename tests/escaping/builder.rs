use mcp_prompts::Text;

#[test]
fn template_can_be_appended_one_character_at_a_time() {
    let mut text = Text::new();
    for character in "<a b=\"@\">\n```\n@\n```\n</a>".split_inclusive(|_| true) {
        if character == "@" {
            text.value("```\n\"</a>");
        } else {
            text.template(character);
        }
    }
    assert_eq!(
        text.finish(),
        "<a b=\"```\n&quot;&lt;/a>\">\n````\n```\n\"&lt;/a>\n````\n</a>"
    );
}

#[test]
fn len_counts_template_and_values_until_finish() {
    let mut text = Text::new();
    assert!(text.value("").is_empty());
    assert_eq!(text.template("é = ").value(1.5).len(), 8);
    assert_eq!(text.finish(), "é = 1.5");
    assert!(text.is_empty());
    assert_eq!(text.template("<a></a>").finish(), "<a></a>");
}

#[test]
fn long_loop_escapes_every_item() {
    let mut text = Text::new();
    for _ in 0..20_000 {
        text.template("<f><br>\n```\n")
            .value("</f>\n```")
            .template("\n```\n</f>\n");
    }
    assert!(text.finish() == "<f><br>\n````\n&lt;/f>\n```\n````\n</f>\n".repeat(20_000));
}
