// Package sched submits commands to the driver, orders them and tracks their completion.
//
// Every command passes through [Queue.Submit]. It is issued to the driver at once,
// or else stored on the host: while it depends on an incomplete user event or
// imported event, by wait list, by queue order or transitively, and while a
// [command.HostExecutor] ahead of it runs. So each command in the driver completes
// without further action, and none of them ever depends on a failed user event.
//
// An event is finalized once, after a wait in the driver has shown that its command
// completed, or when a stored command is dropped. That fixes its error and times,
// unpins its host memory and runs its callbacks.
//
// # Lock order
//
// A goroutine takes locks in this order only:
//
//  1. multipartLock.mu: a command of several driver calls against blocking transfers.
//  2. Queue.mu: sequence numbers, and the order of calls to the driver's queue.
//  3. Context.enqueueMu: driver workarounds that span queues. Or Context.mu: the
//     graph of stored commands.
//  4. Event.mu: an event's state and details.
//  5. Leaves: inFlightList.mu, history.mu, poller.mu, command.Allocation's, the registry's,
//     and the one that a [command.Trace] takes in Start and Fail.
//
// No goroutine holds the locks of two queues or two events. Callbacks run, and pins
// are released, with no lock held. Queue.mu is held across a wait for the device only
// after the driver has failed a call.
package sched
