namespace Heaproot.Testing;

/// <summary>How <see cref="LeakAssert.NoLeak"/> repeats an action, and what it accepts.</summary>
public sealed record LeakOptions
{
    /// <summary>How often the action runs between two snapshots. At least 10.</summary>
    public int Repeats { get; init; } = 100;

    /// <summary>How often it runs before the first snapshot. Raise it for a cache that takes longer to fill.</summary>
    public int WarmUp { get; init; } = 100;

    /// <summary>Fields or paths that may grow, as in a budget: <c>Cache._items</c>.</summary>
    public IReadOnlyList<string> Allow { get; init; } = [];
}
