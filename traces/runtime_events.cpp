#include "traces/runtime_events.h"

#include <algorithm>

#include "traces/schema_notation.h"

namespace heaproot::traces {
namespace {

/// A later version of an event adds fields at its end, so one row serves all from `first_version` on.
struct RuntimeEvent {
  uint32_t id;
  std::string_view name;
  /// In the notation of schema_notation.h: what is shared with other events, and then the rest.
  std::string_view fields;
  std::string_view more_fields = {};
  Meaning meaning = Meaning::Other;
  uint32_t first_version = 0;
};

constexpr std::string_view kMethod =
    "MethodID:x64 ModuleID:x64 MethodStartAddress:x64 MethodSize:u32 MethodToken:x32 MethodFlags:x32";
constexpr std::string_view kUnnamed = "@ ReJITID:u64";
constexpr std::string_view kNamed = "MethodNamespace:str MethodName:str MethodSignature:str @ ReJITID:u64";
constexpr std::string_view kIlMap =
    "MethodID:x64 ReJITID:u64 MethodExtent:u8 CountOfMapEntries:u16 ILOffsets:i32[CountOfMapEntries] "
    "NativeOffsets:u32[CountOfMapEntries] @ ILVersionID:u64";
constexpr std::string_view kModule =
    "ModuleID:x64 AssemblyID:x64 ModuleFlags:x32 Reserved1:u32 ModuleILPath:str ModuleNativePath:str @ "
    "ManagedPdbSignature:guid ManagedPdbAge:u32 ManagedPdbBuildPath:str NativePdbSignature:guid NativePdbAge:u32 "
    "NativePdbBuildPath:str NativeBuildId:str";
constexpr std::string_view kDomainModule =
    "ModuleID:x64 AssemblyID:x64 AppDomainID:x64 ModuleFlags:x32 Reserved1:u32 ModuleILPath:str ModuleNativePath:str @";
constexpr std::string_view kAssembly =
    "AssemblyID:x64 AppDomainID:x64 BindingID:x64 AssemblyFlags:x32 FullyQualifiedAssemblyName:str @";
constexpr std::string_view kAppDomain = "AppDomainID:x64 AppDomainFlags:x32 AppDomainName:str AppDomainIndex:u32 @";
constexpr std::string_view kThread =
    "ManagedThreadID:x64 AppDomainID:x64 Flags:x32 ManagedThreadIndex:u32 OSThreadID:u32 @";
constexpr std::string_view kInformation =
    "@ Sku:u16 BclMajorVersion:u16 BclMinorVersion:u16 BclBuildNumber:u16 BclQfeNumber:u16 VMMajorVersion:u16 "
    "VMMinorVersion:u16 VMBuildNumber:u16 VMQfeNumber:u16 StartupFlags:x32 StartupMode:u8 CommandLine:str "
    "ComObjectGuid:guid RuntimeDllPath:str";
constexpr std::string_view kStack = "@ Reserved1:u8 Reserved2:u8 FrameCount:u32 Stack:ptr[FrameCount]";
constexpr std::string_view kWorkers = "ActiveWorkerThreadCount:u32 RetiredWorkerThreadCount:u32 @";
constexpr std::string_view kIoThreads = "IOThreadCount:u32 RetiredIOThreads:u32 @";
constexpr std::string_view kBulk = "Index:u32 Count:u32 @";
constexpr std::string_view kSampledObject =
    "Address:ptr TypeID:ptr ObjectCountForTypeSample:u32 TotalSizeForTypeSample:u64 @";
constexpr std::string_view kInlining =
    "MethodBeingCompiledNamespace:str MethodBeingCompiledName:str MethodBeingCompiledNameSignature:str "
    "InlinerNamespace:str InlinerName:str InlinerNameSignature:str InlineeNamespace:str InlineeName:str "
    "InlineeNameSignature:str";
constexpr std::string_view kTailCall =
    "MethodBeingCompiledNamespace:str MethodBeingCompiledName:str MethodBeingCompiledNameSignature:str "
    "CallerNamespace:str CallerName:str CallerNameSignature:str CalleeNamespace:str CalleeName:str "
    "CalleeNameSignature:str TailPrefix:bool";
constexpr std::string_view kHandler = "EntryEIP:x64 MethodID:x64 MethodName:str @";
constexpr std::string_view kAssemblyLoad =
    "@ AssemblyName:str AssemblyPath:str RequestingAssembly:str AssemblyLoadContext:str "
    "RequestingAssemblyLoadContext:str";
constexpr std::string_view kCheckpoint = "@ CheckpointName:str CheckpointTimestamp:i64";

const std::vector<RuntimeEvent>& gc_events() {
  using enum Meaning;
  static const std::vector<RuntimeEvent> kEvents = {
      {1, "GC/Start", "Count:u32 Depth:u32 Reason:u32=GcReason Type:u32=GcType @ ClientSequenceNumber:u64", "", GcStart,
       1},
      {2, "GC/Stop", "Count:u32 Depth:u32 @", "", GcStop, 1},
      {3, "GC/RestartEEStop", "@", "", RestartStop},
      {4, "GC/HeapStats",
       "GenerationSize0:u64 TotalPromotedSize0:u64 GenerationSize1:u64 TotalPromotedSize1:u64 GenerationSize2:u64 "
       "TotalPromotedSize2:u64 GenerationSize3:u64 TotalPromotedSize3:u64 FinalizationPromotedSize:u64 "
       "FinalizationPromotedCount:u64 PinnedObjectCount:u32 SinkBlockCount:u32 GCHandleCount:u32 @",
       "GenerationSize4:u64 TotalPromotedSize4:u64", GcHeapStats},
      {5, "GC/CreateSegment", "Address:x64 Size:u64 Type:u32=SegmentType @"},
      {6, "GC/FreeSegment", "Address:x64 @"},
      {7, "GC/RestartEEStart", "@"},
      {8, "GC/SuspendEEStop", "@", "", SuspendStop},
      {9, "GC/SuspendEEStart", "Reason:u32=SuspendReason Count:i32 @", "", SuspendStart, 1},
      {10, "GC/AllocationTick", "AllocationAmount:u32 AllocationKind:u32=AllocationKind @",
       "AllocationAmount64:u64 TypeID:ptr TypeName:str HeapIndex:u32 Address:ptr ObjectSize:u64", AllocationTick},
      {11, "GC/CreateConcurrentThread", "@"},
      {12, "GC/TerminateConcurrentThread", "@"},
      {13, "GC/FinalizersStop", "Count:u32 @"},
      {14, "GC/FinalizersStart", "@"},
      {15, "Type/BulkType",
       "Count:u32 @ Values:[Count] { TypeID:x64 ModuleID:x64 TypeNameID:x32 Flags:x32 CorElementType:u8 TypeName:str "
       "TypeParameterCount:u32 TypeParameters:x64[TypeParameterCount] }"},
      {16, "GC/BulkRootEdge", kBulk,
       "Values:[Count] { RootedNodeAddress:ptr GCRootKind:u8 GCRootFlag:x32 GCRootID:ptr }"},
      {17, "GC/BulkRootConditionalWeakTableElementEdge", kBulk,
       "Values:[Count] { GCKeyNodeID:ptr GCValueNodeID:ptr GCRootID:ptr }"},
      {18, "GC/BulkNode", kBulk, "Values:[Count] { Address:ptr Size:u64 TypeID:x64 EdgeCount:u64 }"},
      {19, "GC/BulkEdge", kBulk, "Values:[Count] { Target:ptr ReferencingFieldID:u32 }"},
      {20, "GC/SampledObjectAllocation", kSampledObject},
      {21, "GC/BulkSurvivingObjectRanges", kBulk, "Values:[Count] { RangeBase:ptr RangeLength:u64 }", SurvivingRanges},
      {22, "GC/BulkMovedObjectRanges", kBulk, "Values:[Count] { OldRangeBase:ptr NewRangeBase:ptr RangeLength:u64 }",
       MovedRanges},
      {23, "GC/GenerationRange", "Generation:u8 RangeStart:ptr RangeUsedLength:u64 RangeReservedLength:u64 @", "",
       GenerationRange},
      {25, "GC/MarkStackRoots", "HeapNum:u32 @"},
      {26, "GC/MarkFinalizeQueueRoots", "HeapNum:u32 @"},
      {27, "GC/MarkHandles", "HeapNum:u32 @"},
      {28, "GC/MarkCards", "HeapNum:u32 @"},
      {29, "GC/FinalizeObject", "TypeID:ptr ObjectID:ptr @"},
      {30, "GC/SetGCHandle", "HandleID:ptr ObjectID:ptr Kind:u32 Generation:u32 AppDomainID:x64 @"},
      {31, "GC/DestroyGCHandle", "HandleID:ptr @"},
      {32, "GC/SampledObjectAllocation", kSampledObject},
      {33, "GC/PinObjectAtGCTime", "HandleID:ptr ObjectID:ptr ObjectSize:u64 TypeName:str @"},
      {35, "GC/Triggered", "Reason:u32=GcReason @"},
      {36, "GC/BulkRootCCW", "Count:u32 @"},
      {37, "GC/BulkRCW", "Count:u32 @"},
      {38, "GC/BulkRootStaticVar", "Count:u32 AppDomainID:x64 @",
       "Values:[Count] { GCRootID:x64 ObjectID:x64 TypeID:x64 Flags:x32 FieldName:str }"},
      {39, "GC/DynamicEvent", "Name:str DataSize:u32 Data:raw[DataSize] @"},
      {200, "GC/IncreaseMemoryPressure", "BytesAllocated:u64 @"},
      {201, "GC/DecreaseMemoryPressure", "BytesFreed:u64 @"},
      {202, "GC/MarkWithType", "HeapNum:u32 @ Type:u32 Promoted:u64"},
      {203, "GC/Join", "Heap:i32 JoinTime:u32 JoinType:u32 @ JoinID:i32"},
      {204, "GC/PerHeapHistory",
       "@ FreeListAllocated:size FreeListRejected:size EndOfSegAllocated:size CondemnedAllocated:size "
       "PinnedAllocated:size PinnedAllocatedAdvance:size RunningFreeListEfficiency:u32 CondemnReasons0:x32 "
       "CondemnReasons1:x32 CompactMechanisms:x32 ExpandMechanisms:x32 HeapIndex:u32 ExtraGen0Commit:size Count:u32",
       "Values:[Count] { SizeBefore:size FreeListBefore:size FreeObjBefore:size SizeAfter:size FreeListAfter:size "
       "FreeObjAfter:size In:size PinnedSurv:size NonePinnedSurv:size NewAllocation:size }",
       GcPerHeapHistory, 3},
      {205, "GC/GlobalHeapHistory",
       "FinalYoungestDesired:u64 NumHeaps:i32 CondemnedGeneration:u32 Gen0ReductionCount:u32 Reason:u32=GcReason "
       "GlobalMechanisms:x32 @ PauseMode:u32 MemoryPressure:u32 CondemnReasons0:x32 CondemnReasons1:x32 Count:u32 "
       "Times:u32[Count]"},
      {206, "GC/GenAwareBegin", "Count:u32 @"},
      {207, "GC/GenAwareEnd", "Count:u32 @"},
      {208, "GC/LOHCompact", "@ Count:u16"},
      {209, "GC/FitBucketInfo", "@ BucketKind:u16 TotalSize:u64 Count:u16"},
      {303, "AllocationSampling",
       "AllocationKind:u32=AllocationKind @ TypeID:ptr TypeName:str Address:ptr ObjectSize:u64 SampledByteOffset:u64",
       "", AllocationSampled}};
  return kEvents;
}

const std::vector<RuntimeEvent>& code_events() {
  using enum Meaning;
  static const std::vector<RuntimeEvent> kEvents = {
      {72, "Method/MethodDetails",
       "MethodID:x64 TypeID:x64 MethodToken:x32 TypeParameterCount:u32 LoaderModuleID:x64 "
       "TypeParameters:x64[TypeParameterCount]"},
      {73, "TypeLoad/Start", "TypeLoadStartID:u32 @"},
      {74, "TypeLoad/Stop", "TypeLoadStartID:u32 @ LoadLevel:u16 TypeID:x64 TypeName:str"},
      {82, "ClrStack/Walk", kStack, "", StackWalk},
      {88, "ILStub/StubGenerated",
       "@ ModuleID:x64 StubMethodID:x64 StubFlags:x32 ManagedInteropMethodToken:x32 ManagedInteropMethodNamespace:str "
       "ManagedInteropMethodName:str ManagedInteropMethodSignature:str NativeMethodSignature:str "
       "StubMethodSignature:str StubMethodILCode:str"},
      {89, "ILStub/StubCacheHit",
       "@ ModuleID:x64 StubMethodID:x64 ManagedInteropMethodToken:x32 ManagedInteropMethodNamespace:str "
       "ManagedInteropMethodName:str ManagedInteropMethodSignature:str"},
      {141, "Method/Load", kMethod, kUnnamed},
      {142, "Method/Unload", kMethod, kUnnamed},
      {143, "Method/LoadVerbose", kMethod, kNamed, MethodLoad},
      {144, "Method/UnloadVerbose", kMethod, kNamed, MethodUnload},
      {145, "Method/JittingStarted", "MethodID:x64 ModuleID:x64 MethodToken:x32 MethodILSize:u32",
       "MethodNamespace:str MethodName:str MethodSignature:str @", JitStart},
      {146, "Method/MemoryAllocatedForJitCode",
       "MethodID:x64 ModuleID:x64 JitHotCodeRequestSize:u64 JitRODataRequestSize:u64 AllocatedSizeForJitCode:u64 "
       "JitAllocFlag:x32 @"},
      {151, "Loader/DomainModuleLoad", kDomainModule},
      {152, "Loader/ModuleLoad", kModule},
      {153, "Loader/ModuleUnload", kModule},
      {154, "Loader/AssemblyLoad", kAssembly, "", Other, 1},
      {155, "Loader/AssemblyUnload", kAssembly, "", Other, 1},
      {156, "Loader/AppDomainLoad", kAppDomain},
      {157, "Loader/AppDomainUnload", kAppDomain},
      {159, "Method/R2RGetEntryPoint", "MethodID:x64 MethodNamespace:str MethodName:str MethodSignature:str",
       "EntryPoint:x64 @"},
      {160, "Method/R2RGetEntryPointStart", "MethodID:x64 @"},
      {185, "Method/InliningSucceeded", kInlining, "@"},
      {186, "Method/InliningFailedAnsi", kInlining, "FailAlways:bool FailReason:ansi @"},
      {187, "Runtime/Start", kInformation},
      {188, "Method/TailCallSucceeded", kTailCall, "TailCallType:u32 @"},
      {189, "Method/TailCallFailedAnsi", kTailCall, "FailReason:ansi @"},
      {190, "Method/ILToNativeMap", kIlMap},
      {191, "Method/TailCallFailed", kTailCall, "FailReason:str @"},
      {192, "Method/InliningFailed", kInlining, "FailAlways:bool FailReason:str @"},
      {280, "TieredCompilation/Settings", "@ Flags:x32"},
      {281, "TieredCompilation/Pause", "@"},
      {282, "TieredCompilation/Resume", "@ NewMethodCount:u32"},
      {283, "TieredCompilation/BackgroundJitStart", "@ PendingMethodCount:u32"},
      {284, "TieredCompilation/BackgroundJitStop", "@ PendingMethodCount:u32 JittedMethodCount:u32"},
      {290, "AssemblyLoader/Start", kAssemblyLoad},
      {291, "AssemblyLoader/Stop", kAssemblyLoad,
       "Success:bool ResultAssemblyName:str ResultAssemblyPath:str Cached:bool"},
      {292, "AssemblyLoader/ResolutionAttempted", "@ AssemblyName:str Stage:u16 AssemblyLoadContext:str Result:u16",
       "ResultAssemblyName:str ResultAssemblyPath:str ErrorMessage:str"},
      {293, "AssemblyLoader/AssemblyLoadContextResolvingHandlerInvoked", "@ AssemblyName:str HandlerName:str",
       "AssemblyLoadContext:str ResultAssemblyName:str ResultAssemblyPath:str"},
      {294, "AssemblyLoader/AppDomainAssemblyResolveHandlerInvoked", "@ AssemblyName:str HandlerName:str",
       "ResultAssemblyName:str ResultAssemblyPath:str"},
      {295, "AssemblyLoader/AssemblyLoadFromResolveHandlerInvoked",
       "@ AssemblyName:str IsTrackedLoad:bool RequestingAssemblyPath:str ComputedRequestedAssemblyPath:str"},
      {296, "AssemblyLoader/KnownPathProbed", "@ FilePath:str Source:u16 Result:i32"},
      {297, "JitInstrumentationData/InstrumentationData", "@ MethodFlags:x32 DataSize:u32 MethodID:x64",
       "Data:raw[DataSize]"},
      {298, "JitInstrumentationDataVerbose/InstrumentationData", "@ MethodFlags:x32 DataSize:u32 MethodID:x64",
       "ModuleID:x64 MethodToken:x32 MethodNamespace:str MethodName:str MethodSignature:str Data:raw[DataSize]"},
      {300, "ExecutionCheckpoint/ExecutionCheckpoint", kCheckpoint}};
  return kEvents;
}

const std::vector<RuntimeEvent>& thread_events() {
  using enum Meaning;
  static const std::vector<RuntimeEvent> kEvents = {
      {44, "IOThreadCreation/Start", kIoThreads},
      {45, "IOThreadCreation/Stop", kIoThreads},
      {46, "IOThreadRetirement/Start", kIoThreads},
      {47, "IOThreadRetirement/Stop", kIoThreads},
      {50, "ThreadPoolWorkerThread/Start", kWorkers, "", WorkerCount},
      {51, "ThreadPoolWorkerThread/Stop", kWorkers, "", WorkerCount},
      {52, "ThreadPoolWorkerThreadRetirement/Start", kWorkers},
      {53, "ThreadPoolWorkerThreadRetirement/Stop", kWorkers},
      {54, "ThreadPoolWorkerThreadAdjustment/Sample", "Throughput:f64 @"},
      {55, "ThreadPoolWorkerThreadAdjustment/Adjustment", "AverageThroughput:f64 NewWorkerThreadCount:u32 Reason:u32 @",
       "", PoolAdjustment},
      {56, "ThreadPoolWorkerThreadAdjustment/Stats",
       "Duration:f64 Throughput:f64 ThreadWave:f64 ThroughputWave:f64 ThroughputErrorEstimate:f64 "
       "AverageThroughputErrorEstimate:f64 ThroughputRatio:f64 Confidence:f64 NewControlSetting:f64 "
       "NewThreadWaveMagnitude:u16 @"},
      {57, "ThreadPoolWorkerThread/Wait", kWorkers},
      {58, "YieldProcessorMeasurement", "@ NsPerYield:f64 EstablishedNsPerYield:f64"},
      {59, "ThreadPoolMinMaxThreads",
       "MinWorkerThreads:u16 MaxWorkerThreads:u16 MinIOCompletionThreads:u16 MaxIOCompletionThreads:u16 @"},
      {60, "ThreadPoolWorkingThreadCount/Start", "Count:u32 @"},
      {61, "ThreadPool/Enqueue", "WorkID:ptr @"},
      {62, "ThreadPool/Dequeue", "WorkID:ptr @"},
      {63, "ThreadPool/IOEnqueue", "NativeOverlapped:ptr Overlapped:ptr MultiDequeues:bool @"},
      {64, "ThreadPool/IODequeue", "NativeOverlapped:ptr Overlapped:ptr @"},
      {65, "ThreadPool/IOPack", "NativeOverlapped:ptr Overlapped:ptr @"},
      {70, "Thread/Creating", "ID:ptr @"},
      {71, "Thread/Running", "ID:ptr @"},
      {80, "Exception/Start", "ExceptionType:str ExceptionMessage:str ExceptionEIP:ptr ExceptionHRESULT:i32",
       "ExceptionFlags:u16 @", ExceptionThrown},
      {81, "Contention/Start", "ContentionFlags:u8=ContentionFlags @",
       "LockID:ptr AssociatedObjectID:ptr LockOwnerThreadID:u64", ContentionStart},
      {83, "AppDomainResourceManagement/MemAllocated", "AppDomainID:x64 Allocated:u64 @"},
      {84, "AppDomainResourceManagement/MemSurvived", "AppDomainID:x64 Survived:u64 ProcessSurvived:u64 @"},
      {85, "AppDomainResourceManagement/ThreadCreated", kThread},
      {86, "AppDomainResourceManagement/ThreadTerminated", "ManagedThreadID:x64 AppDomainID:x64 @"},
      {87, "AppDomainResourceManagement/DomainEnter", "ManagedThreadID:x64 AppDomainID:x64 @"},
      {90, "Contention/LockCreated", "LockID:ptr AssociatedObjectID:ptr @"},
      {91, "Contention/Stop", "ContentionFlags:u8=ContentionFlags @ DurationNs:f64", "", ContentionStop},
      {250, "ExceptionCatch/Start", kHandler},
      {251, "ExceptionCatch/Stop", ""},
      {252, "ExceptionFinally/Start", kHandler},
      {253, "ExceptionFinally/Stop", ""},
      {254, "ExceptionFilter/Start", kHandler},
      {255, "ExceptionFilter/Stop", ""},
      {256, "Exception/Stop", ""},
      {301, "WaitHandleWait/Start", "WaitSource:u8 AssociatedObjectID:ptr @", "", WaitStart},
      {302, "WaitHandleWait/Stop", "@", "", WaitStop}};
  return kEvents;
}

const std::vector<RuntimeEvent>& rundown_events() {
  static const std::vector<RuntimeEvent> kEvents = {
      {0, "ClrStack/Walk", kStack, "", Meaning::StackWalk},
      {10, "GC/SettingsRundown", "HardLimit:u64 LOHThreshold:u64 PhysicalMemoryConfig:u64 Gen0MinBudgetConfig:u64",
       "Gen0MaxBudgetConfig:u64 HighMemPercentConfig:u32 BitSettings:x32 @"},
      {141, "Method/DCStart", kMethod, kUnnamed},
      {142, "Method/DCStop", kMethod, kUnnamed},
      {143, "Method/DCStartVerbose", kMethod, kNamed, Meaning::MethodRundown},
      {144, "Method/DCStopVerbose", kMethod, kNamed, Meaning::MethodRundown},
      {145, "Method/DCStartComplete", "@"},
      {146, "Method/DCStopComplete", "@"},
      {147, "Method/DCStartInit", "@"},
      {148, "Method/DCStopInit", "@"},
      {149, "Method/ILToNativeMapDCStart", kIlMap},
      {150, "Method/ILToNativeMapDCStop", kIlMap},
      {151, "Loader/DomainModuleDCStart", kDomainModule},
      {152, "Loader/DomainModuleDCStop", kDomainModule},
      {153, "Loader/ModuleDCStart", kModule},
      {154, "Loader/ModuleDCStop", kModule},
      {155, "Loader/AssemblyDCStart", kAssembly, "", Meaning::Other, 1},
      {156, "Loader/AssemblyDCStop", kAssembly, "", Meaning::Other, 1},
      {157, "Loader/AppDomainDCStart", kAppDomain},
      {158, "Loader/AppDomainDCStop", kAppDomain},
      {159, "Loader/ThreadDCStop", kThread},
      {187, "Runtime/Start", kInformation},
      {280, "TieredCompilationRundown/SettingsDCStart", "@ Flags:x32"},
      {300, "ExecutionCheckpointRundown/ExecutionCheckpointDCEnd", kCheckpoint}};
  return kEvents;
}

bool describe_from(const std::vector<RuntimeEvent>& table, EventType& type) {
  const auto row = std::ranges::find(table, type.id, &RuntimeEvent::id);
  if (row == table.end()) return false;
  type.name = row->name;
  if (row->name.ends_with("Start") && !row->name.ends_with("DCStart")) type.opcode = Opcode::Start;
  if (row->name.ends_with("Stop") && !row->name.ends_with("DCStop")) type.opcode = Opcode::Stop;
  type.built_in = true;
  type.fields.clear();
  if (type.version < row->first_version) return true;
  type.meaning = row->meaning;
  type.fields = parse_schema_notation(std::string(row->fields) + ' ' + std::string(row->more_fields));
  return true;
}

}  // namespace

bool describe_runtime_event(EventType& type) {
  if (type.provider == kRuntimeProvider)
    return describe_from(gc_events(), type) || describe_from(code_events(), type) ||
           describe_from(thread_events(), type);
  if (type.provider == kRundownProvider) return describe_from(rundown_events(), type);
  if (type.provider == kPrivateProvider)
    return describe_from({{199, "GC/PinPlugAtGCTime", "PlugStart:ptr PlugEnd:ptr GapBeforeSize:size @"}}, type);
  if (type.provider == kSampleProvider)
    return describe_from({{0, "Thread/Sample", "Type:u32=SampleType", "", Meaning::ThreadSample}}, type);
  if (type.provider != kEventPipeProvider) return false;
  return describe_from(
      {{1, "ProcessInfo", "CommandLine:str OSInformation:str ArchInformation:str", "", Meaning::ProcessInfo}}, type);
}

}  // namespace heaproot::traces
