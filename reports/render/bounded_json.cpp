#include "reports/render/bounded_json.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "reports/render/render.h"
#include "reports/render/row_stream.h"

namespace heaproot {
namespace {

struct RecordList {
  Json* records = nullptr;
  std::string name;
  size_t bytes = 0;
};

/// The largest list of records in `holder`, not counting lists inside other lists.
RecordList largest_list_in(Json& holder, const std::string& name) {
  RecordList largest;
  std::vector<std::pair<Json*, std::string>> to_visit = {{&holder, name}};
  while (!to_visit.empty()) {
    const auto [value, path] = std::move(to_visit.back());
    to_visit.pop_back();
    if (value->is_object()) {
      for (const auto& member : value->items()) to_visit.emplace_back(&member.value(), path + "." + member.key());
    } else if (value->is_array() && !value->empty() && value->front().is_structured()) {
      if (const size_t bytes = compact_json(*value).size(); bytes > largest.bytes) largest = {value, path, bytes};
    }
  }
  return largest;
}

/// The largest list. If it has only one record left, the lists inside that record are shortened first.
RecordList list_to_shorten(Json& result) {
  RecordList list = largest_list_in(result, "result");
  while (list.records != nullptr && list.records->size() == 1) {
    RecordList inner = largest_list_in(list.records->front(), list.name + "[0]");
    if (inner.records == nullptr) break;
    list = std::move(inner);
  }
  return list;
}

}  // namespace

Json bounded_envelope(Json envelope, Bytes most) {
  size_t size = compact_json(envelope).size();
  if (size <= most) return envelope;
  if (envelope["ok"] == true) {
    envelope["complete"] = false;
    envelope["warnings"].push_back({{"code", "reply_cut"}, {"message", ""}});
    std::vector<std::string> shortened;
    for (RecordList list; size > most && (list = list_to_shorten(envelope["result"])).records != nullptr;) {
      // Drop at most half of the records at a time, since another list may be the largest by then.
      const size_t count = list.records->size();
      const size_t dropped = std::clamp<size_t>((size - most) * count / list.bytes, 1, (count + 1) / 2);
      list.records->erase(list.records->end() - static_cast<ptrdiff_t>(dropped), list.records->end());
      if (std::ranges::count(shortened, list.name) == 0) shortened.push_back(list.name);
      envelope["warnings"].back()["message"] =
          fmt::format("a reply has at most {}, so the end of {} is missing; ask for less at a time", format_bytes(most),
                      fmt::join(shortened, ", "));
      size = compact_json(envelope).size();
    }
    if (size <= most) return envelope;
  }
  return envelope_of(envelope["command"].get<std::string>(),
                     {ErrorCode::LimitExceeded,
                      fmt::format("the reply has {}, and may have {}", format_bytes(size), format_bytes(most)),
                      {{"Ask for less, or start the server with a larger --max-reply.", ""}}});
}

}  // namespace heaproot
