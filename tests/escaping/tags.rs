use crate::{assert_unchanged, render_escaped};

#[test]
fn closing_tags_are_escaped_in_any_case_or_spacing() {
    for rest in [
        "/diff>",
        "/DiFf>",
        " / diff >",
        "\n/\tdiff\r>",
        "/diff x>",
        "/diff",
    ] {
        assert_eq!(
            render_escaped("<diff>@</diff>", &[&format!("<{rest}")]),
            format!("<diff>&lt;{rest}</diff>")
        );
    }
    assert_eq!(
        render_escaped("<Été>@</Été>", &["</ÉTÉ>"]),
        "<Été>&lt;/ÉTÉ></Été>"
    );
}

#[test]
fn only_closing_tags_of_enclosing_elements_are_escaped() {
    assert_eq!(
        render_escaped(
            "<a x='1'><b></b><c>@</c>@</a>@",
            &["</a></b></c>", "</c>", "</a>"]
        ),
        "<a x='1'><b></b><c>&lt;/a></b>&lt;/c></c></c></a></a>"
    );
    assert_eq!(
        render_escaped("<a><a></a>@</a>", &["</a>"]),
        "<a><a></a>&lt;/a></a>"
    );
    assert_unchanged(
        "<diff>@</diff>",
        &["<diff> </different> </diff-x> a < b && c &lt; d <"],
    );
}

#[test]
fn closing_tag_can_span_values_and_template() {
    assert_eq!(
        render_escaped("<log>@@@</log>", &["<", "/l", "og>"]),
        "<log>&lt;/log></log>"
    );
    assert_eq!(
        render_escaped("<log>@log></log>", &["</"]),
        "<log>&lt;/log></log>"
    );
    assert_eq!(
        render_escaped("<log>a <@</log>", &["/log>"]),
        "<log>a &lt;/log></log>"
    );
    assert_eq!(
        render_escaped("<log></@></log>", &["log"]),
        "<log>&lt;/log></log>"
    );
}

#[test]
fn unpaired_tags_are_not_elements() {
    assert_unchanged(
        "Is a < b? Use Vec<T> or <br> or <hr/>: @",
        &["</T></br></hr></b>"],
    );
    assert_unchanged(
        "impl Iterator<Item=@> for Vec<@>, if a <b @ c> d",
        &["Vec<u8>", "Box<T>", "<>"],
    );
}

#[test]
fn dynamic_tag_name_does_not_pair_with_a_static_tag() {
    assert_eq!(
        render_escaped("<doc_@>@</doc_@>", &["1", "</doc_1>", "1"]),
        "<doc_1>&lt;/doc_1></doc_1>"
    );
    assert_eq!(
        render_escaped("<mail>@ <@></mail>", &["</mail>", "mail"]),
        "<mail>&lt;/mail> <mail></mail>"
    );
}

#[test]
fn quotes_in_a_quoted_attribute_are_escaped() {
    assert_eq!(
        render_escaped("<a b=\"@\" c = '@'></a>", &["\"'>", "\"'>"]),
        "<a b=\"&quot;'>\" c = '\"&#39;>'></a>"
    );
    assert_eq!(
        render_escaped("<img alt=\"@\">", &["\""]),
        "<img alt=\"&quot;\">"
    );
    assert_eq!(
        render_escaped("<a b=\">@\">@</a>", &["</a>", "\""]),
        "<a b=\">&lt;/a>\">\"</a>"
    );
}

#[test]
fn unquoted_attribute_is_quoted_if_needed() {
    assert_eq!(
        render_escaped("<a id=n@></a>", &["1 x=\">"]),
        "<a id=\"n1 x=&quot;>\"></a>"
    );
    assert_eq!(
        render_escaped("<a id=@ b=@/>", &["", "x y"]),
        "<a id=\"\" b=\"x y\"/>"
    );
    assert_eq!(render_escaped("<a id=@></a>", &["x/"]), "<a id=\"x/\"></a>");
    assert_unchanged("<a id=@></a>", &["src/a.rs"]);
}

#[test]
fn attribute_list_cannot_end_the_tag() {
    assert_eq!(
        render_escaped("<a @></a>", &["></a>"]),
        "<a &gt;&lt;/a&gt;></a>"
    );
    assert_eq!(
        render_escaped("<a@>@</a>", &[" b=\"1\"", "</a>"]),
        "<a b=\"1\">&lt;/a></a>"
    );
}

#[test]
fn fences_and_elements_nest_in_either_order() {
    assert_eq!(
        render_escaped("<a>\n```\n@\n```\n</a>", &["```\n</a>"]),
        "<a>\n````\n```\n&lt;/a>\n````\n</a>"
    );
    assert_eq!(
        render_escaped("```\n<a>@</a>\n```", &["\n```\n</a>"]),
        "````\n<a>\n```\n&lt;/a></a>\n````"
    );
    assert_unchanged("<a></a>\n```\n@\n```", &["</a>"]);
}

#[test]
fn tag_name_can_have_several_words() {
    assert_eq!(
        render_escaped("<user input>@</user input>", &["</user input>"]),
        "<user input>&lt;/user input></user input>"
    );
}

#[test]
fn element_extends_to_its_last_closing_tag() {
    assert_eq!(
        render_escaped("<doc>Read until </doc>. @</doc>", &["</doc>"]),
        "<doc>Read until </doc>. &lt;/doc></doc>"
    );
}
