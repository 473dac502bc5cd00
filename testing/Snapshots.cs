using System.Runtime.CompilerServices;

namespace Heaproot.Testing;

/// <summary>Snapshots of this process, in a folder that goes when the assertion ends.</summary>
internal sealed class Snapshots : IDisposable
{
    private readonly DirectoryInfo _folder =
        Directory.CreateDirectory(Path.Combine(Path.GetTempPath(), $"heaproot-test-{Guid.NewGuid():N}"));
    private int _count;

    /// <summary>Overwrites what finished calls have left beneath this one, which heaproot would take for references.</summary>
    [MethodImpl(MethodImplOptions.NoInlining)]
    public static void ClearStack() => (stackalloc byte[32 * 1024]).Clear();

    public static void CollectGarbage()
    {
        GC.Collect();
        // On a thread of its own, because a finalizer that is blocked must not block the test.
        var finalizers = new Thread(GC.WaitForPendingFinalizers) { IsBackground = true };
        finalizers.Start();
        finalizers.Join(TimeSpan.FromSeconds(5));
        GC.Collect();
    }

    /// <summary>Returns its path.</summary>
    public string Take()
    {
        CollectGarbage();
        HeaprootProgram.AllowReadingThisProcess();
        string path = Path.Combine(_folder.FullName, $"{_count++}.hrsnap");
        HeaprootProgram.Run("collect", "-p", $"{Environment.ProcessId}", "-o", path);
        return path;
    }

    public void Dispose() => _folder.Delete(recursive: true);
}
