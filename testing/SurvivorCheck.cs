using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Text;
using System.Text.Json;

namespace Heaproot.Testing;

/// <summary>Judges whether objects are still alive. What is held only for a moment, as by a callback, gets time to go.</summary>
internal static class SurvivorCheck
{
    private const int Attempts = 4;
    private static readonly TimeSpan s_betweenAttempts = TimeSpan.FromMilliseconds(100);

    public static void NoneAlive(Type type)
    {
        using var snapshots = new Snapshots();
        string pattern = NameOf(type);
        var seen = new HashSet<long>();
        JsonElement found = default;
        for (int attempt = 0; attempt < Attempts; attempt++)
        {
            Thread.Sleep(s_betweenAttempts * attempt);
            found = HeaprootProgram.Run("paths", snapshots.Take(), $"--type={pattern}", "--sites");
            long count = found.GetProperty("live_objects").GetInt64();
            if (count == 0) return;
            if (attempt > 0) seen.Add(count);
        }
        if (seen.Count > 1)
        {
            throw new LeakInconclusiveException(Describe(
                $"Cannot tell: instances of {pattern} come and go, as when another test runs in parallel. Run this test alone.", found));
        }
        throw new LeakException(Describe($"{seen.Single():N0} of {pattern} still alive.", found));
    }

    /// <param name="target">Gives the object, or null once it has died.</param>
    public static void Dead(Func<object?> target)
    {
        GCHandle handle = WeakHandleTo(target);
        Snapshots.ClearStack();
        try
        {
            for (int attempt = 0; attempt < Attempts; attempt++)
            {
                Thread.Sleep(s_betweenAttempts * attempt);
                Snapshots.CollectGarbage();
                if (AddressIn(handle) is null) return;
            }
            Explain(handle);
        }
        finally
        {
            handle.Free();
        }
    }

    private static void Explain(GCHandle handle)
    {
        using var snapshots = new Snapshots();
        for (int attempt = 0; attempt < Attempts; attempt++)
        {
            string? address = AddressIn(handle);
            Snapshots.ClearStack();
            string snapshot = snapshots.Take();
            if (address is null || AddressIn(handle) is not { } after) return;
            // Otherwise the GC has moved it, and the snapshot may have it in either place.
            if (after == address) throw new LeakException(Describe("The object is still alive.", PathsTo(address, snapshot)));
        }
        throw new LeakException("The object is still alive. It moved during each snapshot, so what holds it is unknown.");
    }

    /// <summary>
    /// The shortest path from a stack may start at a stale word, and hide the field that holds the object from a true
    /// local. So if anything on the heap refers to such an object, the paths to that are shown.
    /// </summary>
    private static JsonElement PathsTo(string address, string snapshot)
    {
        JsonElement found = HeaprootProgram.Run("paths", snapshot, "--address", address, "--sites", "--top", "1");
        var paths = new Holder(found).Items("paths").Select(json => new Holder(json)).ToList();
        if (paths.Count == 0 || paths.Any(path => path.Text("root_kind") != "stack" || path.Items("objects").Count() > 1)) return found;
        foreach (JsonElement referrer in new Holder(HeaprootProgram.Run("object", snapshot, address)).Items("referrers").Take(10))
        {
            JsonElement longer = HeaprootProgram.Run("paths", snapshot, "--address", new Holder(referrer).Text("address")!, "--sites", "--top", "1");
            // Not through the object itself, as its own parts are reached.
            if (new Holder(longer).Items("paths").Any(path => new Holder(path).Items("objects").All(hop => new Holder(hop).Text("address") != address)))
                return longer;
        }
        return found;
    }

    // Not inlined, so that no local variable of the caller holds the object.
    [MethodImpl(MethodImplOptions.NoInlining)]
    private static GCHandle WeakHandleTo(Func<object?> target) => GCHandle.Alloc(target(), GCHandleType.Weak);

    // A handle is the address of a slot that holds the object's address, with flags in its low bits. It is given as
    // text, because as a number on the stack it would pass for a reference.
    [MethodImpl(MethodImplOptions.NoInlining)]
    private static string? AddressIn(GCHandle handle) =>
        Marshal.ReadIntPtr((nint)GCHandle.ToIntPtr(handle) & ~(nint)3) is var address && address != (nint)0 ? $"0x{(long)address:x}" : null;

    private static string Describe(string verdict, JsonElement found)
    {
        var text = new StringBuilder(verdict);
        foreach (Holder path in new Holder(found).Items("paths").Take(5).Select(json => new Holder(json)))
        {
            path.Describe($"{path.Number("count"):N0} of {path.Text("type")}", text);
            foreach (JsonElement other in path.Items("also_held_by"))
                text.AppendLine($"  Also held by: {string.Join(" -> ", new Holder(other).Items("path"))}");
            if (path.Text("root_kind") == "stack" && path.Items("path").Count() <= 2 && !path.Items("also_held_by").Any())
                text.AppendLine("  A local variable holds it. Make the object in a method of its own, which is not inlined and has returned.");
        }
        return text.ToString();
    }

    /// <summary>As heaproot spells it. A generic definition stands for all its instantiations.</summary>
    private static string NameOf(Type type)
    {
        if (type.IsGenericParameter) return "*";
        if (type.IsArray) return $"{NameOf(type.GetElementType()!)}[{new string(',', type.GetArrayRank() - 1)}]";
        if (!type.IsGenericType) return type.FullName!;
        var arguments = new Queue<string>(type.GetGenericArguments().Select(NameOf));
        return string.Join('+', type.GetGenericTypeDefinition().FullName!.Split('+').Select(part =>
            part.Split('`') is [var name, var arity]
                ? $"{name}<{string.Join(", ", Enumerable.Range(0, int.Parse(arity)).Select(_ => arguments.Dequeue()))}>"
                : part));
    }
}
