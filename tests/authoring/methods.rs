//! `#[prompts]` on `impl` blocks.

use std::fmt::Display;
use std::sync::Arc;

use mcp_prompts::{Server, TestClient, prompts, text};

struct Wiki<T> {
    pages: Vec<T>,
}

#[prompts]
impl<T: Display + Send + Sync> Wiki<T> {
    /// Update a page.
    #[prompt]
    async fn refresh(&self, #[arg(complete = Self::list_titles)] page: &str) -> String {
        tokio::task::yield_now().await;
        text!("{page}, one of {}", self.pages.len())
    }

    #[mcp_prompts::prompt(name = "first-page", blocking)]
    fn first(&self) -> String {
        self.pages[0].to_string()
    }

    #[prompt]
    fn about() -> &'static str {
        "A wiki."
    }

    #[cfg(any())]
    #[prompt]
    fn never(&self) -> NoSuchType {}

    fn list_titles(&self) -> &[T] {
        &self.pages
    }
}

#[tokio::test]
async fn two_values_of_one_type_mount_under_different_prefixes() {
    let shared = Arc::new(Wiki {
        pages: vec!["Home", "Help"],
    });
    let server = Server::builder("test", "1")
        .mount("public", Wiki::<&str>::prompts(shared.clone()))
        .mount(
            "private",
            Wiki::prompts(Wiki {
                pages: vec!["Plans"],
            }),
        )
        .build()
        .unwrap();
    let names: Vec<_> = server.list().into_iter().map(|info| info.name).collect();
    assert_eq!(
        names[..4],
        [
            "private.about",
            "private.first-page",
            "private.refresh",
            "public.about"
        ]
    );

    let client = TestClient::new(&server);
    assert_eq!(
        client
            .get("public.refresh", &[("page", "Home")])
            .await
            .unwrap()
            .to_string(),
        "[user]\nHome, one of 2\n"
    );
    assert_eq!(
        client
            .get("private.first-page", &[])
            .await
            .unwrap()
            .to_string(),
        "[user]\nPlans\n"
    );
    assert_eq!(
        client
            .complete("public.refresh", "page", "he", &[])
            .await
            .unwrap()
            .values,
        ["Help", "Home"]
    );
    assert_eq!(shared.first(), "Home");
}

#[tokio::test]
async fn prompt_attribute_works_inside_cfg_attr() {
    struct Optional;

    #[cfg_attr(test, prompts)]
    #[allow(clippy::needless_arbitrary_self_type, clippy::unused_self)]
    impl Optional {
        #[cfg_attr(test, prompt(name = "on"))]
        fn enabled(self: &Self) -> &'static str {
            self.disabled()
        }

        #[cfg_attr(not(test), prompt)]
        fn disabled(&self) -> &'static str {
            "Text"
        }
    }
    let server = Server::builder("test", "1.0.0")
        .prompts(Optional::prompts(Optional))
        .build()
        .unwrap();
    assert_eq!(server.list().len(), 1);
    assert_eq!(
        server.get("on", &[]).await.unwrap().messages[0].text(),
        Some("Text")
    );
}
