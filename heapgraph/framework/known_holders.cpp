#include "heapgraph/framework/known_holders.h"

#include <vector>

#include "base/text.h"

namespace heaproot {
namespace {

constexpr HolderNaming kOwner = HolderNaming::Owner;
constexpr HolderNaming kUser = HolderNaming::User;
constexpr HolderNaming kItself = HolderNaming::Itself;
constexpr ShapeClass kRarelyMeant = ShapeClass::RarelyMeant;

KnownHolder by_field(std::string_view field, HolderNaming naming, const LeakShape& shape) {
  return {.field = field, .naming = naming, .shape = shape};
}

KnownHolder by_type(std::string_view type, HolderNaming naming, const LeakShape& shape) {
  return {.type = type, .naming = naming, .shape = shape};
}

constexpr LeakShape kQueryCache{
    "ef_query_cache", "EF Core's query cache", "entry", "entries",
    "Each query with another constant in it is compiled and kept. Pass values as parameters: "
    "capture a variable instead of using Expression.Constant or building the SQL as text."};
constexpr LeakShape kChangeTracker{
    "ef_change_tracker", "DbContext", "tracked entity", "tracked entities",
    "A context that lives long keeps all that it loads or adds. Use one for each unit of "
    "work, or query with AsNoTracking and call ChangeTracker.Clear."};
constexpr LeakShape kInternalProviders{"ef_service_providers",
                                       "EF Core's service providers",
                                       "provider",
                                       "providers",
                                       "EF builds a container for each distinct set of options. Give every context the "
                                       "same logger factory, interceptors and other singletons.",
                                       kRarelyMeant};
constexpr LeakShape kAutofacScope{
    "di_scope",
    "Autofac scope",
    "disposable",
    "disposables",
    "A scope keeps each IDisposable that it creates. Resolve them from a child scope that "
    "you dispose, or register them as ExternallyOwned.",
    kRarelyMeant};
constexpr LeakShape kOptionsListeners{"options_listeners",
                                      "IOptionsMonitor",
                                      "listener",
                                      "listeners",
                                      "OnChange subscribes for good. Dispose what it returns, or read CurrentValue "
                                      "instead.",
                                      kRarelyMeant};
constexpr LeakShape kNamedOptions{"named_options",
                                  "options cache",
                                  "name",
                                  "names",
                                  "Options are kept for each name that is asked for, as by CreateClient(name). Use a "
                                  "fixed set of names.",
                                  kRarelyMeant};
constexpr LeakShape kChangeTokens{"change_tokens",
                                  "change token",
                                  "callback",
                                  "callbacks",
                                  "ChangeToken.OnChange and RegisterChangeCallback subscribe for good. Dispose what "
                                  "they return.",
                                  kRarelyMeant};
constexpr LeakShape kMeters{"meters",
                            "Meter registry",
                            "meter",
                            "meters",
                            "A Meter stays registered until it is disposed. Make it once, in a static or through "
                            "IMeterFactory.",
                            kRarelyMeant};
constexpr LeakShape kInstruments{"instruments",
                                 "Meter",
                                 "instrument",
                                 "instruments",
                                 "A Meter keeps its instruments and their callbacks. Create each once, not for each "
                                 "object or request.",
                                 kRarelyMeant};
constexpr LeakShape kListeners{"diagnostic_listeners",
                               "listeners",
                               "listener",
                               "listeners",
                               "A listener stays registered until it is disposed. Add it once, or dispose it.",
                               kRarelyMeant};
constexpr LeakShape kSources{"diagnostic_sources",
                             "diagnostic sources",
                             "source",
                             "sources",
                             "An ActivitySource or DiagnosticListener stays registered until it is disposed. Make it "
                             "once, in a static.",
                             kRarelyMeant};
constexpr LeakShape kMetricLabels{
    "metric_labels", "metric", "time series", "time series",
    "Each distinct value of a label or tag is kept. Label with a small fixed set, such as "
    "the route, and never with ids, URLs or user input."};
constexpr LeakShape kSubscriptions{"rx_subscriptions",
                                   "Rx subject",
                                   "subscription",
                                   "subscriptions",
                                   "Dispose each subscription that Subscribe returns, or end it with TakeUntil.",
                                   kRarelyMeant};
constexpr LeakShape kReplay{"rx_replay", "ReplaySubject", "value", "values",
                            "It keeps every value for later subscribers. Give it a buffer size or a time window."};
constexpr LeakShape kComposite{"rx_disposables",
                               "CompositeDisposable",
                               "disposable",
                               "disposables",
                               "It keeps what is added until it is disposed. Remove each when its work ends, or use a "
                               "SerialDisposable.",
                               kRarelyMeant};
constexpr LeakShape kHttpHandlers{"http_handlers",
                                  "IHttpClientFactory",
                                  "handler",
                                  "handlers",
                                  "Each client name has a handler and connections of its own. Use a fixed set of "
                                  "names.",
                                  kRarelyMeant};
constexpr LeakShape kExpiredHandlers{"http_handlers",
                                     "IHttpClientFactory",
                                     "expired handler",
                                     "expired handlers",
                                     "An expired handler is kept while an HttpClient uses it. Do not keep the "
                                     "factory's clients, and use a fixed set of names.",
                                     kRarelyMeant};
constexpr LeakShape kHttpPools{"http_pools", "HTTP connection pools", "pool", "pools",
                               "Each host, port and proxy has a pool. Lower PooledConnectionIdleTimeout, or call fewer "
                               "distinct hosts."};
constexpr LeakShape kHttpHeaders{"http_headers",
                                 "HTTP headers",
                                 "value",
                                 "values",
                                 "Adding to DefaultRequestHeaders appends for good. Put the header on each request "
                                 "instead.",
                                 kRarelyMeant};
constexpr LeakShape kDatabasePools{"database_pools",
                                   "database connection pools",
                                   "pool",
                                   "pools",
                                   "Each distinct connection string has a pool. Keep the connection string constant, "
                                   "with no id, time or token in it.",
                                   kRarelyMeant};
constexpr LeakShape kLogQueue{
    "log_queue", "log queue", "event", "events",
    "Events are logged faster than the sink sends them, or it is down. Fix the sink, and give "
    "the queue a limit (QueueLimit, bufferSize)."};
constexpr LeakShape kLoggers{"loggers",
                             "logger factory",
                             "logger",
                             "loggers",
                             "A logger is kept for each category. Use a fixed set of categories, and put ids in a "
                             "scope.",
                             kRarelyMeant};
constexpr LeakShape kInMemoryExporter{
    "telemetry_buffer", "in-memory exporter", "item", "items",
    "The in-memory exporter is for tests, and never drops anything. Export elsewhere, "
    "or clear its list."};
constexpr LeakShape kMoqCalls{"mock_calls", "Moq mock", "recorded call", "recorded calls",
                              "A mock records every call with its arguments. Call Invocations.Clear(), or use a plain "
                              "fake where it lives long."};
constexpr LeakShape kSubstituteCalls{
    "mock_calls", "NSubstitute substitute", "recorded call", "recorded calls",
    "A substitute records every call with its arguments. Call ClearReceivedCalls(), or "
    "use a plain fake where it lives long."};
constexpr LeakShape kFakeCalls{"mock_calls", "FakeItEasy fake", "recorded call", "recorded calls",
                               "A fake records every call with its arguments. Call Fake.ClearRecordedCalls, or use a "
                               "plain class where it lives long."};
constexpr LeakShape kClassHandlers{"class_handlers",
                                   "routed event",
                                   "class handler",
                                   "class handlers",
                                   "AddClassHandler subscribes for all instances, for good. Call it once, in a static "
                                   "constructor, or dispose what it returns.",
                                   kRarelyMeant};
constexpr LeakShape kRoutedHandlers{
    "event",
    "routed event",
    "handler",
    "handlers",
    "Subscribers do not unsubscribe. Call RemoveHandler, or use -=, when one leaves the "
    "visual tree.",
    kRarelyMeant};
constexpr LeakShape kBindings{
    "bindings",
    "observable",
    "binding",
    "bindings",
    "The source outlives what is bound to it. Dispose the subscription that Bind or Subscribe "
    "returns when the control leaves the visual tree.",
    kRarelyMeant};
constexpr LeakShape kPropertyListeners{"bindings",
                                       "property changes",
                                       "listener",
                                       "listeners",
                                       "It outlives what listens to it. Dispose each binding or subscription to its "
                                       "properties, and remove each PropertyChanged handler with -=.",
                                       kRarelyMeant};
constexpr LeakShape kActors{
    "actors", "actor", "actor", "actors",
    "An actor lives until it is stopped. Stop each child when its work is done, or give it a ReceiveTimeout."};
constexpr LeakShape kDispatcherTimers{
    "timers",
    "dispatcher",
    "running timer",
    "running timers",
    "A running DispatcherTimer keeps its Tick handlers. Stop it when its view closes.",
    kRarelyMeant};
constexpr LeakShape kGroups{
    "hub_groups", "SignalR groups", "group", "groups",
    "A connection stays in each group until it closes. Call RemoveFromGroupAsync when it is done "
    "with one."};
constexpr LeakShape kScriptVariable{"script_variable", "PowerShell variable", "entry", "entries",
                                    "A variable of the script keeps growing. Clear or trim it."};
constexpr LeakShape kDataTable{"data_table", "DataTable", "row", "rows",
                               "A table keeps each row until it is removed, and a deleted one until AcceptChanges. "
                               "Call Rows.Remove or Clear, or use a new table for each batch."};
constexpr LeakShape kXmlNames{"xml_names", "XML name table", "name", "names",
                              "A NameTable never forgets a name. Do not share one between documents whose names vary."};
constexpr LeakShape kPipe{"pipe", "Pipe", "segment", "segments",
                          "It keeps what is written until the reader calls AdvanceTo past it. Check that the reader "
                          "still runs, and await FlushAsync so that the writer waits for it."};
constexpr LeakShape kActivityData{
    "activity_data",
    "Activity",
    "entry",
    "entries",
    "An Activity keeps its events, tags and links. Start one for each unit of work, rather than one that lives long.",
    kRarelyMeant};
constexpr LeakShape kCookies{
    "cookies", "CookieContainer", "domain", "domains",
    "It keeps each cookie until that expires. Lower its Capacity, or set UseCookies to false on the handler."};
constexpr LeakShape kTraceListeners{kListeners.code,
                                    kListeners.noun,
                                    kListeners.entry,
                                    kListeners.entries,
                                    "A listener stays in Trace.Listeners until it is removed. Add it once.",
                                    kRarelyMeant};
constexpr LeakShape kValueChanged{
    "value_changed_handlers",
    "property descriptor",
    "watched object",
    "watched objects",
    "AddValueChanged keeps the object and the handler for good. Call RemoveValueChanged when the object is done with.",
    kRarelyMeant};
/// An EventSource describes its events when a session first asks for them.
constexpr LeakShape kTracing{"tracing", "descriptions of events",          "",
                             "",        "Made once, when tracing starts.", ShapeClass::LookAlike};

std::vector<KnownHolder> holder_rows() {
  constexpr std::string_view kMemoryCache = "Microsoft.Extensions.Caching.Memory.MemoryCache";
  return {
      {.type = kMemoryCache,
       .holds = "Microsoft.EntityFrameworkCore.*CacheKey*",
       .naming = kItself,
       .shape = kQueryCache},
      by_type(kMemoryCache, kUser, shapes::kMemoryCache),
      by_field("System.Runtime.Caching.MemoryCacheStore._entries", kUser, shapes::kMemoryCache),
      by_field("Microsoft.EntityFrameworkCore.ChangeTracking.Internal.*", kUser, kChangeTracker),
      by_field("Microsoft.EntityFrameworkCore.Internal.ServiceProviderCache._configurations", kItself,
               kInternalProviders),

      by_field("*.ServiceProviderEngineScope._disposables", kOwner, shapes::kScope),
      by_field("Autofac.Core.Disposer._items", kOwner, kAutofacScope),
      by_field("Microsoft.Extensions.Options.OptionsMonitor._onChange", kOwner, kOptionsListeners),
      by_field("Microsoft.Extensions.Options.OptionsCache._cache", kItself, kNamedOptions),
      by_field("Microsoft.Extensions.Configuration.ConfigurationReloadToken._cts", kItself, kChangeTokens),
      {.type = "System.Threading.CancellationTokenSource",
       .holds = "Microsoft.Extensions.Primitives.ChangeToken+*",
       .shape = kChangeTokens},

      by_field("System.Diagnostics.Metrics.Meter.s_allMeters", kItself, kMeters),
      by_field("System.Diagnostics.Metrics.MeterListener.s_allStartedListeners", kItself, kListeners),
      by_field("System.Diagnostics.Metrics.Meter._*nstruments", kUser, kInstruments),
      by_field("System.Diagnostics.ActivitySource.s_allListeners", kItself, kListeners),
      by_field("System.Diagnostics.ActivitySource.s_activeSources", kItself, kSources),
      by_field("System.Diagnostics.DiagnosticListener.s_allListeners", kItself, kSources),
      by_field("System.Diagnostics.DiagnosticListener*._subscriptions", kItself, kListeners),
      by_field("System.Diagnostics.Tracing.EventListener.s_Listeners", kItself, kListeners),
      by_field("System.Diagnostics.TraceListenerCollection._list", kItself, kTraceListeners),
      by_type("System.Diagnostics.DiagNode", kUser, kActivityData),
      by_field("System.Diagnostics.Tracing.EventSource.m_eventData", kItself, kTracing),
      by_field("System.Diagnostics.Tracing.EventSource.m_eventHandleTable", kItself, kTracing),
      by_field("System.Diagnostics.Tracing.EventSource.m_rawManifest", kItself, kTracing),
      by_field("System.Diagnostics.Tracing.EventSource.m_*Provider", kItself, kTracing),
      by_field("Prometheus.Collector._children", kUser, kMetricLabels),
      by_field("Prometheus.Collector._labelledMetrics", kUser, kMetricLabels),
      by_field("OpenTelemetry.Metrics.AggregatorStore.*", kUser, kMetricLabels),
      by_field("OpenTelemetry.Exporter.InMemoryExporter.exportedItems", kOwner, kInMemoryExporter),

      {.field = "System.Reactive.Subjects.*._observers",
       .holds = "Avalonia.PropertyStore.*Binding*",
       .naming = kUser,
       .shape = kBindings},
      by_field("System.Reactive.Subjects.ReplaySubject+*._queue", kUser, kReplay),
      by_field("System.Reactive.Subjects.*._observers", kUser, kSubscriptions),
      by_field("System.Reactive.Disposables.CompositeDisposable._disposables", kUser, kComposite),

      by_field("Microsoft.Extensions.Http.DefaultHttpClientFactory._activeHandlers", kItself, kHttpHandlers),
      by_field("Microsoft.Extensions.Http.DefaultHttpClientFactory._expiredHandlers", kItself, kExpiredHandlers),
      by_field("System.Net.Http.HttpConnectionPoolManager._pools", kOwner, kHttpPools),
      by_field("System.Net.Http.Headers.HttpHeaders+HeaderStoreItemInfo.*", kUser, kHttpHeaders),
      by_field("System.Net.Http.HttpClient._defaultRequestHeaders", kUser, kHttpHeaders),
      by_field("Microsoft.Data.Sqlite.SqliteConnectionFactory._pool*", kItself, kDatabasePools),
      by_field("*ConnectionFactory._connectionPoolGroups", kItself, kDatabasePools),
      by_field("Npgsql.PoolManager.*", kItself, kDatabasePools),
      by_field("MySqlConnector.Core.ConnectionPool.s_pools", kItself, kDatabasePools),

      by_field("System.Net.CookieContainer.m_domainTable", kUser, kCookies),
      by_field("System.IO.Pipelines.Pipe._*Head", kOwner, kPipe),

      // Most of a table's growth may be in the values of one column. A typed DataSet names its rows after their table.
      {.field = "System.Data.DataTable._*",
       .holds = "*Row",
       .naming = kUser,
       .shape = kDataTable,
       .entry_type = "*Row"},
      {.type = "*DataTable",
       .holds = "System.Data.DataRow",
       .naming = kUser,
       .shape = kDataTable,
       .entry_type = "*Row"},
      {.field = "System.Data.DataColumn._storage", .naming = kUser, .shape = kDataTable, .entry_type = "*Row"},
      {.field = "System.Data.DataColumnCollection._list", .naming = kUser, .shape = kDataTable, .entry_type = "*Row"},
      by_field("System.Xml.NameTable._entries", kUser, kXmlNames),
      by_field("System.ComponentModel.PropertyDescriptor._valueChangedHandlers", kItself, kValueChanged),

      by_field("Serilog.*Sink._queue", kItself, kLogQueue),
      by_field("NLog.Targets.Wrappers.*._logEventInfoQueue", kItself, kLogQueue),
      by_field("Microsoft.Extensions.Logging.LoggerFactory._loggers", kItself, kLoggers),

      by_field("Moq.InvocationCollection.invocations", kUser, kMoqCalls),
      by_field("NSubstitute.Core.CallCollection.*", kUser, kSubstituteCalls),
      by_field("FakeItEasy.Core.FakeManager.recordedCalls", kUser, kFakeCalls),

      by_field("Avalonia.Interactivity.RoutedEvent._raised", kItself, kClassHandlers),
      by_field("Avalonia.Interactivity.Interactive._eventHandlers", kUser, kRoutedHandlers),
      by_field("Avalonia.AvaloniaObject._propertyChanged", kUser, kPropertyListeners),
      by_field("Avalonia.Reactive.LightweightObservableBase._observers", kUser, kBindings),
      by_field("*.Threading.Dispatcher._timers", kItself, kDispatcherTimers),

      by_field("Microsoft.AspNetCore.SignalR.Internal.HubGroupList._groups", kItself, kGroups),
      by_field("Microsoft.AspNetCore.SignalR.HubConnectionContext.GroupNames", kItself, kGroups),
      {.type = "Akka.Actor.ActorCell", .holds = "Akka.Actor.ActorCell", .naming = kItself, .shape = kActors},
      by_field("System.Management.Automation.PSVariable._value", kOwner, kScriptVariable),
  };
}

}  // namespace

bool matches_name(std::string_view pattern, std::string_view name) {
  for (size_t start = 0; !matches_glob(pattern, name.substr(start)); ++start) {
    start = name.find('.', start);
    if (start == std::string_view::npos) return false;
  }
  return true;
}

std::span<const KnownHolder> known_holders() {
  static const std::vector<KnownHolder> kRows = holder_rows();
  return kRows;
}

}  // namespace heaproot
