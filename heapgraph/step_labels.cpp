#include "heapgraph/step_labels.h"

#include <fmt/core.h>

#include <algorithm>

#include "heapgraph/names.h"

namespace heaproot {
namespace {

std::string_view role_name(StepRole role) {
  switch (role) {
    case StepRole::Element: return "element";
    case StepRole::Key: return "key";
    case StepRole::Value: return "value";
    case StepRole::Handler: return "handler";
    case StepRole::Callback: return "callback";
    case StepRole::CallbackState: return "callback state";
    case StepRole::CapturedContext: return "captured context";
    case StepRole::Continuation: return "continuation";
    case StepRole::Antecedent: return "antecedent";
    case StepRole::TaskResult: return "result";
    case StepRole::Waiter: return "waiter";
    case StepRole::Registration: return "registration";
    case StepRole::DependentHandle: return "dependent handle";
    case StepRole::CollectibleType: return "collectible type";
    default: return "";
  }
}

bool is_named_by_field(const PathStep& step) { return step.kind != StepKind::Content && !step.field.empty(); }

std::string_view words_before_field(const PathStep& step) {
  if (step.kind == StepKind::Field) return "";
  if (step.kind == StepKind::WeakTableValue) return "[value in ";
  return step.root_kind == RootKind::ThreadStatic ? "thread static " : "static ";
}

std::string label_without_field(const PathStep& step) {
  if (step.role == StepRole::AnyStack) return "stack (conservative)";
  if (step.role == StepRole::Scope) return "scope";
  if (step.is_service() && step.kind == StepKind::Root) return "singleton " + step.detail;
  if (step.role == StepRole::OtherMember) return fmt::format("[{}]", step.detail);
  if (step.kind != StepKind::Content) return step.detail;
  return fmt::format("[{}]{}{}", role_name(step.role), step.detail.empty() ? "" : ".", step.detail);
}

std::string spell(const PathStep& step, bool with_namespaces) {
  const std::string_view repeats = step.repeats ? " (repeated)" : "";
  if (!step.method.empty()) return fmt::format("{} in {}", label_without_field(step), step.method);
  if (!is_named_by_field(step)) return fmt::format("{}{}", label_without_field(step), repeats);
  const std::string& type = step.field.declaring_type;
  return fmt::format("{}{}{}{}{}{}", words_before_field(step), with_namespaces ? type : short_type_name(type),
                     type.empty() ? "" : ".", step.field.name, step.kind == StepKind::WeakTableValue ? "]" : "",
                     repeats);
}

}  // namespace

std::string label_of(const PathStep& step) { return spell(step, true); }

std::vector<std::string> labels_of(const RetentionPath& path) {
  std::vector<std::string> labels(path.size());
  std::ranges::transform(path, labels.begin(), label_of);
  return labels;
}

std::string short_label_of(const PathStep& step) {
  if (step.kind == StepKind::Type) return short_type_name(step.detail);
  if (step.role == StepRole::RootScope) return "root scope";
  return step.role == StepRole::Singleton ? "singleton " + short_type_name(step.detail) : spell(step, false);
}

std::string matched_name_of(const PathStep& step) {
  if (is_named_by_field(step)) return step.field.full();
  if (step.is_service()) return step.detail;
  std::string name = label_without_field(step);
  // A .gcdump may describe a static without saying which type declares it.
  if (step.kind == StepKind::Root && name.starts_with(words_before_field(step)))
    name.erase(0, words_before_field(step).size());
  return name;
}

}  // namespace heaproot
