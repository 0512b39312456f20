//! Peak memory, measured in a child process so that concurrent tests do not contribute to it.

use std::process::Command;

use crate::render_escaped;

const CASE_VARIABLE: &str = "ESCAPING_MEMORY_CASE";
const VALUE_LEN: usize = 4 << 20;
/// For stack pages, code pages and rounding to huge pages.
const TOLERANCE: usize = 6 << 20;
/// Templates, each with a unit that needs one edit each time that it is repeated in the value.
const CASES: [(&str, &str); 5] = [
    ("<a b='@'/>", "'"),
    ("<a>@</a>", "</a>"),
    ("> ```\n> @\n> ```", "\n"),
    ("```json\n\"@\"\n```", "\""),
    ("@\n```\n```", "```a\n"),
];

fn read_peak_memory() -> usize {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let field = status
        .lines()
        .find_map(|line| line.strip_prefix("VmHWM:"))
        .unwrap();
    field
        .trim_end_matches("kB")
        .trim()
        .parse::<usize>()
        .unwrap()
        << 10
}

fn measure_case(template: &str, unit: &str) {
    let value = unit.repeat(VALUE_LEN / unit.len());
    let baseline = read_peak_memory();
    let output = render_escaped(template, &[&value]);
    let growth = read_peak_memory() - baseline;
    assert!(output.len() > value.len() + template.len());
    assert!(
        growth <= 2 * output.len() + TOLERANCE,
        "{template:?} used {growth} bytes for {}",
        output.len()
    );
}

#[test]
fn peak_memory_is_at_most_twice_the_output() {
    if let Ok(index) = std::env::var(CASE_VARIABLE) {
        let (template, unit) = CASES[index.parse::<usize>().unwrap()];
        return measure_case(template, unit);
    }
    for index in 0..CASES.len() {
        let output = Command::new(std::env::current_exe().unwrap())
            .args(["--exact", "memory::peak_memory_is_at_most_twice_the_output"])
            .env(CASE_VARIABLE, index.to_string())
            .output()
            .unwrap();
        let report = String::from_utf8_lossy(&output.stdout);
        assert!(report.contains("ok. 1 passed"), "{report}");
    }
}
