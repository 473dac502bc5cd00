using System.Diagnostics;
using System.Text;
using System.Text.Json;

namespace Heaproot.Testing;

/// <summary>
/// Judges whether an action leaks. Other tests and the test host share the heap, so growth counts only if it shows in a
/// second series too, and there comes with the action and not with the pauses between.
/// </summary>
internal sealed class GrowthCheck(LeakOptions options) : IDisposable
{
    private const int Rounds = 3;
    private const int ConfirmingRounds = 5;
    // A third of the smallest object.
    private const int BytesPerRepeat = 8;
    private static readonly TimeSpan s_longestPause = TimeSpan.FromSeconds(2);

    private readonly Snapshots _snapshots = new();
    private readonly List<string> _series = [];

    /// <summary>Yields each time that the action is to run, so that it serves both kinds of action. Throws the verdict.</summary>
    public IEnumerable<int> Repeats()
    {
        for (int repeat = 0; repeat < options.WarmUp; repeat++) yield return repeat;
        _series.Add(_snapshots.Take());
        for (int round = 0; round < Rounds; round++)
        {
            for (int repeat = 0; repeat < options.Repeats; repeat++) yield return repeat;
            _series.Add(_snapshots.Take());
        }
        if (Suspects().Count == 0) yield break;

        _series.RemoveRange(0, Rounds);
        var withPauses = new List<string>(_series);
        for (int round = 0; round < ConfirmingRounds; round++)
        {
            var watch = Stopwatch.StartNew();
            for (int repeat = 0; repeat < options.Repeats; repeat++) yield return repeat;
            TimeSpan pause = watch.Elapsed < s_longestPause ? watch.Elapsed : s_longestPause;
            withPauses.Add(_snapshots.Take());
            Thread.Sleep(pause);
            withPauses.Add(_snapshots.Take());
            _series.Add(withPauses[^1]);
        }
        if (Suspects() is { Count: > 0 } suspects) throw Verdict(suspects, withPauses);
    }

    public void Dispose() => _snapshots.Dispose();

    private static IEnumerable<Holder> Holders(JsonElement result, string list) =>
        result.GetProperty(list).EnumerateArray().Select(json => new Holder(json));

    /// <summary>Each growth root that the gate objects to, and whether it is sure.</summary>
    private List<(Holder Root, bool IsSure)> Suspects()
    {
        JsonElement gate = HeaprootProgram.Run([
            "check", .. _series, "--max-sustained-growth", $"{options.Repeats * (long)BytesPerRepeat}B",
            .. options.Allow.Select(path => $"--allow={path}=allowed by the test")]);
        if (Holders(gate, "obstacles").Select(obstacle => obstacle.Text("message")).FirstOrDefault() is { } obstacle)
            throw new LeakInconclusiveException(obstacle);
        var sure = Holders(gate, "violations").Select(found => found.Text("root")).ToHashSet();
        var unsure = Holders(gate, "doubts").Select(found => found.Text("root")).ToHashSet();
        if (sure.Count + unsure.Count == 0) return [];
        return Roots(_series)
            .Where(root => !root.IsOfTestHost && (sure.Contains(root.Text("name")) || unsure.Contains(root.Text("name"))))
            .Select(root => (root, sure.Contains(root.Text("name"))))
            .ToList();
    }

    private static List<Holder> Roots(List<string> series) =>
        Holders(HeaprootProgram.Run(["diff", .. series, "--min-size", "1B"]), "growth_roots").ToList();

    /// <summary>In its series, a round with the action and a pause take turns.</summary>
    private static bool GrowsWithTheAction(Holder root)
    {
        long[] bytes = root.Items("series").Select(size => size.GetInt64()).ToArray();
        long[] changes = bytes.Zip(bytes.Skip(1), (before, after) => after - before).ToArray();
        long[] working = changes.Where((_, index) => index % 2 == 0).ToArray();
        long pausing = changes.Sum() - working.Sum();
        return pausing * 4 < working.Sum();
    }

    private Exception Verdict(List<(Holder Root, bool IsSure)> suspects, List<string> withPauses)
    {
        var own = Roots(withPauses).Where(GrowsWithTheAction).Select(root => root.Text("signature")).ToHashSet();
        var leaks = suspects.Where(one => one.IsSure && own.Contains(one.Root.Text("signature"))).ToList();
        bool isOthers = suspects.All(one => !own.Contains(one.Root.Text("signature")));
        var text = new StringBuilder(
            leaks.Count > 0 ? "The action leaks."
            : isOthers ? "Cannot tell: memory also grows while the action is not running, as when another test runs in parallel. Run this test alone, or wait in the action for the work that it starts."
            : "Cannot tell whether this growth goes on. Raise LeakOptions.Repeats or WarmUp.");
        foreach ((Holder root, _) in leaks.Count > 0 ? leaks : suspects)
            root.Describe($"{root.Text("name")}: +{root.Number("bytes_delta") / (ConfirmingRounds * options.Repeats):N0} bytes each time", text);
        return leaks.Count > 0 ? new LeakException(text.ToString()) : new LeakInconclusiveException(text.ToString());
    }
}
