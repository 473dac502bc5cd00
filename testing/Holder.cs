using System.Text;
using System.Text.Json;

namespace Heaproot.Testing;

/// <summary>A growth root or a path, from heaproot's JSON.</summary>
internal readonly record struct Holder(JsonElement Json)
{
    private static readonly string[] s_testHosts =
        ["Xunit.", "NUnit.", "TUnit.", "Microsoft.VisualStudio.Test", "Microsoft.TestPlatform.", "Microsoft.Testing.", "Heaproot.Testing."];

    public string? Text(string name) => Json.TryGetProperty(name, out JsonElement value) ? value.GetString() : null;

    public long Number(string name) => Json.GetProperty(name).GetInt64();

    public IEnumerable<JsonElement> Items(string name) =>
        Json.TryGetProperty(name, out JsonElement list) && list.ValueKind == JsonValueKind.Array ? list.EnumerateArray() : [];

    /// <summary>
    /// The host also holds the test's own instance, so a path through it is not enough: the field or its container must be the host's,
    /// or be .NET's and have nothing of the application's about it.
    /// </summary>
    public bool IsOfTestHost =>
        IsHostName(Text("field") ?? "") || IsHostName(Text("container") ?? "") ||
        (Text("application_type") is null && (Text("field") ?? "System.").StartsWith("System.", StringComparison.Ordinal) &&
         Items("path").Any(step => IsHostName(step.GetString()!.Replace("static ", ""))));

    public void Describe(string heading, StringBuilder text)
    {
        text.AppendLine().AppendLine(heading);
        text.AppendLine($"  Path: {Shortened(Items(Items("route").Any() ? "route" : "path").Select(step => step.GetString()!).ToList())}");
        foreach (Holder site in Items("sites").Select(json => new Holder(json)).Where(site => site.Text("action") == "adds").Take(3))
            text.AppendLine($"  Added in {site.Text("method")}{(site.Text("file") is { } file ? $" in {file}:line {site.Number("line")}" : "")}");
        if (Text("advice") is { Length: > 0 } advice) text.AppendLine($"  {advice}");
    }

    /// <summary>The way through the test host is long, and tells nothing.</summary>
    private static string Shortened(List<string> steps) =>
        string.Join(" -> ", steps.Count <= 12 ? steps : [steps[0], $"({steps.Count - 9} steps)", .. steps.TakeLast(8)]);

    private static bool IsHostName(string name) => s_testHosts.Any(host => name.StartsWith(host, StringComparison.Ordinal));
}
