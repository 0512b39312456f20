//! The manual. Start with the [`tutorial`].

// The files in `manual/` are symbolic links to the repository's `docs/`, which `cargo package`
// replaces with copies. `docs/samples.rs` runs their samples, so this module is excluded from
// doctests. `links.html` lists the pages that are omitted here.
macro_rules! include_pages {
    ($($module:ident $page:literal)*) => {$(
        #[doc = concat!(
            include_str!(concat!("../manual/", $page, ".md")),
            "\n\n",
            include_str!("../manual/links.html"),
        )]
        pub mod $module {}
    )*};
}

include_pages! {
    arguments "arguments"
    cargo_expand "cargo-expand"
    command_line "command-line"
    deploying "deploying"
    elicitation "elicitation"
    embedding "embedding"
    errors "errors"
    escaping "escaping"
    examples "examples"
    from_rmcp "from-rmcp"
    hosts "hosts"
    middleware "middleware"
    prompt_files "prompt-files"
    prompts "prompts"
    protocol "protocol"
    resources "resources"
    testing "testing"
    troubleshooting "troubleshooting"
    templates "templates"
    skills "skills"
    plugins "plugins"
    providers "providers"
    tutorial "tutorial"
}
