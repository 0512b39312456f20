//! Resolves every name in a template and its partials, using minijinja's compiled instructions.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use minijinja::machinery::{Instruction, Instructions, get_compiled_template};
use minijinja::{Environment, ErrorKind};

use super::{BODY_NAME, format_unknown_name_error};
use crate::message_format::truncate_text;

/// The functions that a template may call.
const FUNCTION_NAMES: [&str; 4] = ["turn", "embed", "file_text", "range"];
const LOOP_METHODS: [&str; 2] = ["cycle", "changed"];

pub(super) struct NameError {
    pub template_name: String,
    pub line: usize,
    pub message: String,
}

/// One instruction of a compiled template.
#[derive(Clone, Copy)]
struct Location<'a> {
    instructions: &'a Instructions<'a>,
    index: u32,
}

impl Location<'_> {
    fn create_error(self, message: String) -> NameError {
        NameError {
            template_name: self.instructions.name().into(),
            line: self.instructions.get_line(self.index).unwrap_or(1),
            message,
        }
    }
}

fn iter_instructions<'a>(
    instructions: &'a Instructions<'a>,
) -> impl Iterator<Item = (&'a Instruction<'a>, Location<'a>)> {
    (0..).map_while(move |index| {
        Some((
            instructions.get(index)?,
            Location {
                instructions,
                index,
            },
        ))
    })
}

/// Checks that every name is defined where it is used, and returns the variables that are read.
pub(super) fn check_names<'a>(
    environment: &'a Environment<'static>,
    arguments: impl Iterator<Item = &'a str>,
) -> Result<BTreeSet<String>, NameError> {
    let templates = Vec::from_iter(environment.templates());
    let mut analyzer = ScopeAnalyzer {
        templates: templates
            .iter()
            .map(|(name, template)| (*name, &get_compiled_template(template).instructions))
            .collect(),
        arguments: arguments.collect(),
        cache: HashMap::new(),
    };
    let used_variables = check_names_exist(environment, &analyzer)?;
    match analyzer
        .get_scope(BODY_NAME)
        .free_variables
        .first_key_value()
    {
        None => Ok(used_variables),
        Some((name, location)) => Err(location.create_error(format!(
            "the variable {name:?} has no value here: it is set only later, or inside a `for` or \
             `with`"
        ))),
    }
}

struct ScopeAnalyzer<'a> {
    templates: BTreeMap<&'a str, &'a Instructions<'a>>,
    arguments: BTreeSet<&'a str>,
    cache: HashMap<&'a str, Scope<'a>>,
}

/// The variables of one template. A partial shares the scope of the `include` tag.
struct Scope<'a> {
    /// The variables that are read before they are assigned, each with its first use.
    free_variables: BTreeMap<&'a str, Location<'a>>,
    /// The variables that are still assigned at the end of the template.
    bound_variables: BTreeSet<&'a str>,
}

impl<'a> ScopeAnalyzer<'a> {
    fn get_scope(&mut self, template_name: &'a str) -> &Scope<'a> {
        if !self.cache.contains_key(template_name) {
            let scope = self.analyze_scope(self.templates[template_name]);
            self.cache.insert(template_name, scope);
        }
        &self.cache[template_name]
    }

    fn analyze_scope(&mut self, instructions: &'a Instructions<'a>) -> Scope<'a> {
        let mut free_variables = BTreeMap::new();
        let mut bound_variables = BTreeSet::new();
        let mut outer_scopes = Vec::new();
        for (instruction, location) in iter_instructions(instructions) {
            match instruction {
                Instruction::PushWith => outer_scopes.push(bound_variables.clone()),
                Instruction::PushLoop(_) => {
                    outer_scopes.push(bound_variables.clone());
                    bound_variables.insert("loop");
                }
                Instruction::PopFrame | Instruction::PopLoopFrame => {
                    bound_variables = outer_scopes.pop().unwrap_or_default();
                }
                Instruction::StoreLocal(name) => _ = bound_variables.insert(*name),
                Instruction::Lookup(name)
                    if !bound_variables.contains(name) && !self.arguments.contains(name) =>
                {
                    free_variables.entry(*name).or_insert(location);
                }
                Instruction::LoadConst(path)
                    if let Some(Instruction::Include(_)) = instructions.get(location.index + 1) =>
                {
                    let partial = self.get_scope(path.as_str().unwrap_or_default());
                    for (name, first_use) in &partial.free_variables {
                        if !bound_variables.contains(name) {
                            free_variables.entry(*name).or_insert(*first_use);
                        }
                    }
                    bound_variables.extend(&partial.bound_variables);
                }
                _ => {}
            }
        }
        Scope {
            free_variables,
            bound_variables,
        }
    }
}

/// Rejects a name that is defined in no scope, and returns the variables that are read.
fn check_names_exist(
    environment: &Environment<'static>,
    analyzer: &ScopeAnalyzer<'_>,
) -> Result<BTreeSet<String>, NameError> {
    let iter_all = || {
        analyzer
            .templates
            .values()
            .copied()
            .flat_map(iter_instructions)
    };
    let mut variables = analyzer.arguments.clone();
    variables.extend(iter_all().filter_map(|(instruction, _)| match instruction {
        Instruction::StoreLocal(name) => Some(*name),
        Instruction::PushLoop(_) => Some("loop"),
        _ => None,
    }));

    // minijinja reveals whether a filter or test exists only when it is applied.
    let mut state = environment.empty_state();
    let mut used_variables = BTreeSet::new();
    for (instruction, location) in iter_all() {
        let message = match *instruction {
            Instruction::Lookup(name) if variables.contains(name) => {
                used_variables.insert(name.to_owned());
                continue;
            }
            Instruction::Lookup(name) => format_unknown_name_error(
                "variable",
                name,
                &Vec::from_iter(variables.iter().copied()),
            ),
            Instruction::CallFunction(name, _) if !FUNCTION_NAMES.contains(&name) => {
                format_unknown_name_error("function", name, &FUNCTION_NAMES)
            }
            Instruction::CallFunction(name, _) if variables.contains(name) => {
                format!("the variable {name:?} shadows the function of that name; rename it")
            }
            Instruction::CallMethod(name, _) if !LOOP_METHODS.contains(&name) => {
                format!(
                    "unknown method {:?}; use a filter, as in `text | upper`",
                    truncate_text(name)
                )
            }
            Instruction::ApplyFilter(name, ..)
                if state
                    .apply_filter(name, &[])
                    .is_err_and(|error| error.kind() == ErrorKind::UnknownFilter) =>
            {
                format_unknown_name_error("filter", name, &[])
            }
            Instruction::PerformTest(name, ..)
                if state
                    .perform_test(name, &[])
                    .is_err_and(|error| error.kind() == ErrorKind::UnknownTest) =>
            {
                format_unknown_name_error("test", name, &[])
            }
            _ => continue,
        };
        return Err(location.create_error(message));
    }
    Ok(used_variables)
}
