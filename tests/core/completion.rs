//! Completion of arguments.

use mcp_prompts::{Choice, Context, Result, State, TestClient, prompt};

use crate::support::*;

#[derive(Choice)]
enum Color {
    Red,
    Green,
    DarkRed,
}

struct Cities(Vec<(&'static str, &'static str)>);

async fn complete_city(cx: Context<'_>, cities: State<Cities>) -> Result<Vec<&'static str>> {
    tokio::task::yield_now().await;
    let is_selected = |country: &str| {
        cx.argument("country")
            .is_none_or(|selected| selected == country)
    };
    Ok(cities
        .0
        .iter()
        .filter(|(country, _)| is_selected(country))
        .map(|(_, city)| *city)
        .collect())
}

fn complete_branch(partial_value: &str) -> Result<[String; 1]> {
    if partial_value == "!" {
        Err("secret detail".into())
    } else {
        Ok([format!("{partial_value}-fix")])
    }
}

#[prompt]
#[allow(clippy::too_many_arguments)]
fn trip(
    #[arg(default = Color::Green)] _color: Color,
    _colors: Option<Vec<Color>>,
    _flag: bool,
    #[arg(complete = ["copy", "p-y", "happy", "Python", "py", "go", "Éclair", "ãĩ", "ΟΔΟΣΤΡΩΜΑ", "οδος", "Lis", "İs"])]
    _word: &str,
    #[arg(complete = 1..=1000)] _number: u32,
    #[arg(complete = complete_city)] _city: &str,
    #[arg(complete = complete_branch)] _branch: &str,
    _country: &str,
    #[arg(default = "tomorrow")] _day: &str,
) -> &'static str {
    ""
}

fn create_completion_client() -> TestClient {
    TestClient::new(
        &create_builder([TRIP])
            .state(Cities(vec![("fr", "Lyon"), ("uk", "Leeds")]))
            .build()
            .unwrap(),
    )
}

async fn complete_values(argument: &str, partial_value: &str) -> Vec<String> {
    create_completion_client()
        .complete("trip", argument, partial_value, &[])
        .await
        .unwrap()
        .values
}

#[tokio::test]
async fn types_supply_candidates_with_the_default_first() {
    assert_eq!(
        complete_values("color", "").await,
        ["green", "red", "dark-red"]
    );
    assert_eq!(complete_values("color", "DARK_").await, ["dark-red"]);
    assert_eq!(complete_values("flag", "").await, ["true", "false"]);
    assert_eq!(complete_values("day", "").await, ["tomorrow"]);
    assert_eq!(complete_values("country", "f").await, [""; 0]);
}

#[tokio::test]
async fn list_completes_its_last_item() {
    assert_eq!(
        complete_values("colors", "red, ").await,
        ["red, green", "red, dark-red"]
    );
    assert_eq!(
        complete_values("colors", "green,red").await,
        ["green,red", "green,dark-red"]
    );
}

#[tokio::test]
async fn best_matches_come_first() {
    assert_eq!(
        complete_values("word", "py").await,
        ["py", "Python", "copy", "happy", "p-y"]
    );
    assert_eq!(complete_values("word", "é").await, ["Éclair"]);
}

#[tokio::test]
async fn case_folding_handles_letters_with_several_lowercase_forms() {
    for partial_value in ["ΟΔΟΣ", "οδος", "οδοσ"] {
        assert_eq!(
            complete_values("word", partial_value).await,
            ["οδος", "ΟΔΟΣΤΡΩΜΑ"],
            "{partial_value}"
        );
    }
    assert_eq!(complete_values("word", "is").await, ["İs", "Lis"]);
}

#[tokio::test]
async fn result_is_limited_to_100_values() {
    let params = serde_json::json!({"ref": {"type": "ref/prompt", "name": "trip"}, "argument": {"name": "number", "value": "9"}});
    let completion = &create_completion_client()
        .request("completion/complete", params)
        .await
        .unwrap()["completion"];
    let values = completion["values"].as_array().unwrap();
    assert_eq!(
        (values.len(), &completion["total"], &completion["hasMore"]),
        (100, &271.into(), &true.into())
    );
    assert!(
        values
            .iter()
            .all(|value| value.as_str().unwrap().starts_with('9'))
    );
}

#[tokio::test]
async fn completers_receive_state_partial_value_and_other_arguments() {
    assert_eq!(complete_values("branch", "login").await, ["login-fix"]);
    for (country, expected) in [("uk", &["Leeds"][..]), ("", &["Lyon", "Leeds"])] {
        assert_eq!(
            create_completion_client()
                .complete("trip", "city", "l", &[("country", country)])
                .await
                .unwrap()
                .values,
            expected
        );
    }
}

#[tokio::test]
async fn completer_failure_and_unknown_names_return_errors() {
    let error = create_completion_client()
        .complete("trip", "branch", "!", &[])
        .await
        .unwrap_err();
    assert_eq!(
        (error.code, &*error.message, error.data),
        (-32603, "Internal error", None)
    );
    assert!(
        create_completion_client()
            .complete("trip", "cty", "", &[])
            .await
            .unwrap_err()
            .message
            .contains(r#"did you mean "city""#)
    );
    assert_eq!(
        create_completion_client()
            .complete("trap", "city", "", &[])
            .await
            .unwrap_err()
            .code,
        -32602
    );
}

#[tokio::test]
async fn suggested_values_parse_back_to_the_candidate() {
    fn complete_trim(cx: Context<'_>) -> Option<&str> {
        cx.argument("color")
    }
    #[prompt]
    fn shop(
        #[arg(complete = ["beans, canned"])] items: Vec<String>,
        #[arg(default = "GREEN")] _color: Color,
        #[arg(complete = complete_trim)] _trim: Option<&str>,
    ) -> String {
        items.join("|")
    }
    let client = create_client([SHOP]);
    let suggestions = client
        .complete("shop", "items", "rice, be", &[])
        .await
        .unwrap()
        .values;
    assert_eq!(
        get_text_or_error(&client, "shop", &[("items", &suggestions[0])]).await,
        "rice|beans, canned"
    );
    assert_eq!(
        client
            .complete("shop", "color", "", &[])
            .await
            .unwrap()
            .values,
        ["green", "red", "dark-red"]
    );
    assert_eq!(
        client
            .complete("shop", "trim", "", &[("color", "Dark Red")])
            .await
            .unwrap()
            .values,
        ["dark-red"]
    );
}

#[tokio::test]
async fn dotted_capital_i_matches_its_own_choice() {
    #[derive(Choice, Debug, PartialEq)]
    enum Word {
        İzmir,
        Is,
        İs,
    }
    #[prompt]
    fn visit(_word: Word) -> &'static str {
        ""
    }
    for (partial_value, expected) in [
        ("İzmir", Word::İzmir),
        ("İZMIR", Word::İzmir),
        ("İS", Word::İs),
        ("IS", Word::Is),
    ] {
        assert_eq!(partial_value.parse(), Ok(expected), "{partial_value}");
    }
    let suggestions = create_client([VISIT])
        .complete("visit", "word", "İz", &[])
        .await
        .unwrap()
        .values;
    assert_eq!(suggestions, [Word::İzmir.to_string()]);
}

#[tokio::test]
async fn completion_ignores_accents() {
    let cases: [(&str, &[&str], &[&str]); 11] = [
        ("zu", &["Zürich", "Bern", "Zug"], &["Zürich", "Zug"]),
        ("ZÜ", &["Zug", "Bern", "Zürich"], &["Zürich", "Zug"]),
        ("resume", &["résumé", "resume"], &["resume", "résumé"]),
        ("résumé", &["resume", "résumé"], &["résumé", "resume"]),
        ("café", &["cafe\u{301} noir", "cave"], &["cafe\u{301} noir"]),
        ("paulo", &["São Paulo", "Pâulo"], &["Pâulo", "São Paulo"]),
        ("lodz", &["Łódź"], &["Łódź"]),
        ("da nang", &["Đà Nẵng"], &["Đà Nẵng"]),
        ("αθηνα", &["Αθήνα"], &["Αθήνα"]),
        ("محمد", &["مُحَمَّد"], &["مُحَمَّد"]),
        // A Devanagari vowel sign is a combining mark, but not an accent.
        ("कि", &["कुल", "किला"], &["किला"]),
    ];
    for (partial_value, candidates, expected) in cases {
        let argument = mcp_prompts::Argument::new("name").suggestions(candidates.iter().copied());
        let prompt = mcp_prompts::Prompt::builder("find").argument(argument);
        let builder = mcp_prompts::Server::builder("test", "1");
        let server = builder
            .prompts([prompt.handler(|_, _| "")])
            .build()
            .unwrap();
        let completion = server.complete("find", "name", partial_value, &[]).await;
        assert_eq!(completion.unwrap().values, expected, "{partial_value}");
    }
}
