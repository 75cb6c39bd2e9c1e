# The embedded server's tuning. The server reads this file again while it runs.

# An agent makes many short steps in a row, and by default each waits on this poll.
history.transferProcessorMaxPollRPS:
  - value: 10000
# Hands an activity straight to the worker that asked for it, which has the conversation cached.
system.enableActivityEagerExecution:
  - value: true
# Otherwise every retry waits at least a second.
history.timerProcessorMaxTimeShift:
  - value: 50ms
frontend.enableServerVersionCheck:
  - value: false
# Otherwise a rollover or follow-up within a second of the last one waits out that second.
history.workflowIdReuseMinimalInterval:
  - value: 0s
# Otherwise a deleted run stays for a minute or two.
history.transferProcessorUpdateAckInterval:
  - value: 2s
history.visibilityProcessorUpdateAckInterval:
  - value: 2s
# Otherwise a fairness key is ignored.
matching.enableFairness:
  - value: true
# Serves the tasks that were queued before fairness was switched on.
matching.enableMigration:
  - value: true
# Tasks are put in order only within a partition.
matching.numTaskqueueWritePartitions:
  - value: 1
