# The server's dynamic configuration: settings that also make the embedded server quick between stages.
history.transferProcessorMaxPollRPS:
  - value: 1000
system.enableActivityEagerExecution:
  - value: true
