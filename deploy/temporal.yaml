# The server's dynamic configuration: settings that also make the embedded server quick between stages.
history.transferProcessorMaxPollRPS:
  - value: 1000
system.enableActivityEagerExecution:
  - value: true
# One server gains nothing from splitting each queue in four.
matching.numTaskqueueReadPartitions:
  - value: 1
matching.numTaskqueueWritePartitions:
  - value: 1
