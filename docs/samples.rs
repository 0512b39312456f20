//! Runs every Rust sample of the manual as a doctest.
#![cfg(doctest)]

macro_rules! include_pages {
    ($($module:ident $path:literal)*) => {$(
        #[doc = include_str!(concat!("../", $path))]
        mod $module {}
    )*};
}

include_pages! {
    readme "README.md"
    architecture "docs/architecture.md"
    arguments "docs/arguments.md"
    cargo_expand "docs/cargo-expand.md"
    command_line "docs/command-line.md"
    contributing "docs/contributing.md"
    deploying "docs/deploying.md"
    elicitation "docs/elicitation.md"
    embedding "docs/embedding.md"
    errors "docs/errors.md"
    escaping "docs/escaping.md"
    examples "docs/examples.md"
    from_rmcp "docs/from-rmcp.md"
    hosts "docs/hosts.md"
    middleware "docs/middleware.md"
    performance "docs/performance.md"
    prompt_files "docs/prompt-files.md"
    prompts "docs/prompts.md"
    protocol "docs/protocol.md"
    resources "docs/resources.md"
    testing "docs/testing.md"
    troubleshooting "docs/troubleshooting.md"
    templates "docs/templates.md"
    skills "docs/skills.md"
    plugins "docs/plugins.md"
    providers "docs/providers.md"
    tutorial "docs/tutorial.md"
}
