# The scored checks that fail on purpose. Any other failure fails the run, and so does an entry here that passes.
server:
  # Both expect a tool that needs sampling, which is deprecated. The same error for elicitation is tested apart.
  - server-stateless:sep-2575-server-rejects-undeclared-capability
  - server-stateless:sep-2575-missing-capability-http-400
  # Needs sampling.
  - input-required-result-basic-sampling:sep-2322-sampling-incomplete
  # Needs roots, which are deprecated.
  - input-required-result-basic-list-roots:sep-2322-list-roots-incomplete
  # Needs sampling and roots in one round with a form.
  - input-required-result-multiple-input-requests:sep-2322-multiple-inputs-incomplete
  # Declares only sampling, and expects to be asked through it.
  - input-required-result-capability-check:sep-2322-respect-client-capabilities
