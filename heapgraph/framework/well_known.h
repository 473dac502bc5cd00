// Types and fields of .NET that code asks for by name. Containers and known holders are rows of catalogue.cpp instead.
#pragma once

#include <array>
#include <string_view>

namespace heaproot::well_known {

using Name = std::string_view;

inline constexpr Name kCoreLibrary = "System.Private.CoreLib";
inline constexpr Name kSystemNamespace = "System.";

inline constexpr Name kString = "System.String";
inline constexpr Name kValueType = "System.ValueType";
inline constexpr Name kCharArray = "System.Char[]";
inline constexpr Name kObjectArray = "System.Object[]";
/// What a pool lists its buffers in, whatever their type.
inline constexpr Name kArrayOfArrays = "System.Array[]";
inline constexpr Name kObjectList = "System.Collections.Generic.List<System.Object>";

inline constexpr Name kDelegate = "System.MulticastDelegate";
inline constexpr Name kDelegateTarget = "_target";
inline constexpr Name kDelegateInvocationList = "_invocationList";
/// The delegate types whose names do not say that they are delegates.
inline constexpr std::array<Name, 5> kGeneralDelegates = {"System.Action", "System.Func", "System.Predicate",
                                                          "System.Comparison", "System.Converter"};

inline constexpr Name kTask = "System.Threading.Tasks.Task";
inline constexpr Name kTaskContinuation = "m_continuationObject";
inline constexpr Name kTaskAntecedent = "m_antecedent";
/// Of the task that boxes an async method.
inline constexpr Name kBoxStateMachine = "StateMachine";

inline constexpr Name kThread = "System.Threading.Thread";
/// The stack of a worker of the pool refers to one of these, or to a type nested in it.
inline constexpr Name kThreadPool = "System.Threading.PortableThreadPool";
inline constexpr Name kThreadPoolQueue = "System.Threading.ThreadPoolWorkQueue";
inline constexpr Name kWorkerQueue = "System.Threading.ThreadPoolWorkQueue+WorkStealingQueue";
inline constexpr Name kWorkerThreadStart = "System.Threading.PortableThreadPool+WorkerThread.WorkerThreadStart";
inline constexpr Name kDispatchWorkItems = "System.Threading.ThreadPoolWorkQueue.Dispatch";

/// From .NET 9 on, its methods are the innermost frames of every throw.
inline constexpr Name kExceptionDispatcher = "System.Runtime.EH.";

inline constexpr Name kInterlocked = "System.Threading.Interlocked";
inline constexpr Name kVolatile = "System.Threading.Volatile";
inline constexpr Name kMonitor = "System.Threading.Monitor";
/// Kestrel's record of a connection or a stream, and of its current request.
inline constexpr Name kHttpProtocol = "Microsoft.AspNetCore.Server.Kestrel.Core.Internal.Http.HttpProtocol";
inline constexpr Name kExecutionContext = "System.Threading.ExecutionContext";
/// Its nested types hold the values of AsyncLocals.
inline constexpr Name kAsyncLocalMap = "System.Threading.AsyncLocalValueMap";
/// The only field of a CancellationToken.
inline constexpr Name kTokenSource = "_source";

inline constexpr Name kTimer = "System.Threading.TimerQueueTimer";
inline constexpr Name kTimerCallback = "_timerCallback";
inline constexpr Name kTimerState = "_state";
inline constexpr Name kTimerContext = "_executionContext";

inline constexpr Name kRegistrationCallback = "Callback";
inline constexpr Name kRegistrationState = "CallbackState";
inline constexpr Name kRegistrationContext = "ExecutionContext";

inline constexpr Name kWeakTable = "System.Runtime.CompilerServices.ConditionalWeakTable";
inline constexpr Name kWeakTableContainer = "_container";
inline constexpr Name kWeakTableEntries = "_entries";
inline constexpr Name kWeakTableEntryHandle = "depHnd._handle";

inline constexpr Name kLoadContext = "System.Runtime.Loader.AssemblyLoadContext";
inline constexpr Name kLoaderAllocator = "System.Reflection.LoaderAllocator";

}  // namespace heaproot::well_known
