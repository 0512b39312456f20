# The scored checks that fail on purpose. Any other failure fails the run, and so does an entry here that passes.
server:
  # Needs log notifications, which are deprecated.
  - tools-call-with-logging:tools-call-with-logging
  # Needs sampling, which is deprecated.
  - tools-call-sampling:tools-call-sampling
  # Needs a form with `enumNames`, which is deprecated.
  - elicitation-sep1330-enums:elicitation-sep1330-general
  # Both need resource subscriptions. Resources here are read-only, for prompts to cite.
  - resources-subscribe:resources-subscribe
  - resources-unsubscribe:resources-unsubscribe
