version: v2
lint:
  use: [STANDARD]
  except:
    # The name is in every Connect path, where `SchedulerService` would say nothing more.
    - SERVICE_SUFFIX
breaking:
  # The strictest rules: besides the wire and JSON, generated code must keep compiling.
  use: [FILE]
