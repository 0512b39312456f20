//! Snapshots of the generated code, as `cargo expand` prints it. To update them, run
//! `INSTA_UPDATE=always cargo test -p mcp-prompts-macros --lib`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::parse_quote;

use crate::choice::expand_choice;
use crate::fields::{StructKind, expand_struct};
use crate::function::{DefinitionKind, expand_function};
use crate::methods::expand_impl_block;

fn format_tokens(tokens: TokenStream) -> String {
    prettyplease::unparse(&syn::parse2(tokens).unwrap())
}

fn expand_code_review() -> String {
    let item = "
        /// Find the defects in a piece of code.
        fn code_review(
            /// The code to review.
            code: &str,
            /// Its language.
            #[arg(default = Language::Rust)]
            language: Language,
        ) -> String {
            review(code, language)
        }";
    format_tokens(expand_function(
        DefinitionKind::Prompt,
        quote!(title = "Review code"),
        item.parse().unwrap(),
    ))
}

#[test]
fn expands_prompt() {
    insta::assert_snapshot!(expand_code_review());
}

#[test]
fn prompt_with_two_arguments_expands_to_at_most_32_lines() {
    let line_count = expand_code_review()
        .lines()
        .skip_while(|line| !line.contains("const CODE_REVIEW"))
        .count();
    assert!((1..=32).contains(&line_count), "{line_count} lines");
}

#[test]
fn manual_contains_the_current_expansion() {
    let page = std::fs::read_to_string("../docs/cargo-expand.md").unwrap();
    assert!(
        page.contains(&expand_code_review()),
        "docs/cargo-expand.md must contain:\n{}",
        expand_code_review()
    );
}

#[test]
fn expands_async_resource() {
    let item = quote! {
        async fn runbook(
            #[arg(complete = services, validate = is_slug)] service: &str,
            #[arg(default = get_locale())] locale: Locale,
            db: State<Db>,
        ) -> Result<String> {
            db.runbook(service, locale).await
        }
    };
    insta::assert_snapshot!(format_tokens(expand_function(
        DefinitionKind::Resource,
        quote!(uri = "runbook://{service}/{locale}"),
        item
    )));
}

#[test]
fn expands_methods() {
    let item = quote! {
        impl Wiki {
            #[prompt(blocking)]
            fn refresh(&self, page: &str) -> String {
                self.draft(page)
            }
        }
    };
    insta::assert_snapshot!(format_tokens(expand_impl_block(quote!(), item)));
}

#[test]
fn expands_choice() {
    let item = parse_quote! {
        enum Language { #[choice(alias = "golang")] Go, ObjectiveC }
    };
    insta::assert_snapshot!(format_tokens(expand_choice(&item)));
}

#[test]
fn expands_form() {
    let item = parse_quote! {
        struct Scope { service: String, #[arg(default = false)] public: bool }
    };
    insta::assert_snapshot!(format_tokens(expand_struct(StructKind::Form, &item)));
}

#[cfg(feature = "template")]
#[test]
fn manual_contains_the_expansion_of_a_template() {
    let item = parse_quote! {
        #[template(path = "tests/ui/prompts/valid.md")]
        struct Review { code: String }
    };
    let expansion = format_tokens(crate::template::expand_template(&item));
    let expansion = expansion
        .replace("tests/ui/", "")
        .replace("valid", "review");
    let page = std::fs::read_to_string("../docs/cargo-expand.md").unwrap();
    assert!(
        page.contains(&expansion),
        "docs/cargo-expand.md must contain:\n{expansion}"
    );
}
