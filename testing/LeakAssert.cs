namespace Heaproot.Testing;

/// <summary>
/// Assertions on the managed heap of the process that runs the test. Each throws <see cref="LeakException"/> if it does
/// not hold, and <see cref="LeakInconclusiveException"/> if it cannot tell.
/// </summary>
public static class LeakAssert
{
    // One at a time, since each would see the others' work as growth.
    private static readonly SemaphoreSlim s_turn = new(1);
    private static readonly AsyncLocal<bool> s_hasTurn = new();

    /// <summary>Asserts that no field goes on growing while <paramref name="action"/> is repeated.</summary>
    public static void NoLeak(Action action, LeakOptions? options = null)
    {
        if (action.Method.IsDefined(typeof(System.Runtime.CompilerServices.AsyncStateMachineAttribute), false))
            throw new ArgumentException("The action is async, so await NoLeakAsync instead.", nameof(action));
        InTurn(() =>
        {
            using var check = new GrowthCheck(Checked(options));
            foreach (int _ in check.Repeats()) action();
        });
    }

    /// <summary>The same for an action that is awaited each time, in the caller's synchronization context.</summary>
    public static async Task NoLeakAsync(Func<Task> action, LeakOptions? options = null)
    {
        bool waits = !s_hasTurn.Value;
        if (waits) await s_turn.WaitAsync();
        s_hasTurn.Value = true;
        try
        {
            using var check = new GrowthCheck(Checked(options));
            foreach (int _ in check.Repeats()) await action();
        }
        finally
        {
            if (waits) s_turn.Release();
        }
    }

    /// <summary>Asserts that no object of exactly this class is alive after a garbage collection.</summary>
    public static void NoneAlive<T>() where T : class => NoneAlive(typeof(T));

    /// <summary>The same. A generic definition stands for all its instantiations.</summary>
    public static void NoneAlive(Type type)
    {
        if (type.IsAbstract)
            throw new ArgumentException($"No object has exactly the type {type}. Name a class that can be made.", nameof(type));
        Snapshots.ClearStack();
        InTurn(() => SurvivorCheck.NoneAlive(type));
    }

    /// <summary>Asserts that the target has died after a garbage collection.</summary>
    public static void Dead(WeakReference reference)
    {
        Snapshots.ClearStack();
        InTurn(() => SurvivorCheck.Dead(() => reference.Target));
    }

    /// <summary>Asserts that the target has died after a garbage collection.</summary>
    public static void Dead<T>(WeakReference<T> reference) where T : class
    {
        Snapshots.ClearStack();
        InTurn(() => SurvivorCheck.Dead(() => reference.TryGetTarget(out T? target) ? target : null));
    }

    private static LeakOptions Checked(LeakOptions? options) =>
        options is { Repeats: < 10 } or { WarmUp: < 0 }
            ? throw new ArgumentOutOfRangeException(nameof(options), "Repeats must be 10 or more, and WarmUp 0 or more.")
            : options ?? new LeakOptions();

    private static void InTurn(Action assertion)
    {
        if (s_hasTurn.Value)
        {
            assertion();
            return;
        }
        s_turn.Wait();
        s_hasTurn.Value = true;
        try
        {
            assertion();
        }
        finally
        {
            s_hasTurn.Value = false;
            s_turn.Release();
        }
    }
}
